package dev.odradek.compat.differential;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.protocol.message.AddOffsetsToTxnRequest;
import dev.odradek.protocol.message.AddPartitionsToTxnRequest;
import dev.odradek.protocol.message.DescribeTransactionsRequest;
import dev.odradek.protocol.message.EndTxnRequest;
import dev.odradek.protocol.message.EndTxnResponse;
import dev.odradek.protocol.message.InitProducerIdRequest;
import dev.odradek.protocol.message.InitProducerIdResponse;
import dev.odradek.protocol.message.ListTransactionsRequest;
import dev.odradek.protocol.message.TxnOffsetCommitRequest;
import dev.odradek.protocol.message.WriteTxnMarkersRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The requests of two producers, which are transactional or only idempotent. */
final class TransactionSteps {
  static final class Writer {
    final String name;
    final Map<String, Integer> sequences = new HashMap<>();
    long id = -1;
    short epoch = -1;

    Writer(String name) {
      this.name = name;
    }

    void become(long newId, short newEpoch) {
      id = newId;
      epoch = newEpoch;
      sequences.clear();
    }
  }

  private final Cast cast;
  private final List<Writer> writers;

  TransactionSteps(Cast cast, boolean areTransactional) {
    this.cast = cast;
    writers =
        Stream.of("teller", "clerk")
            .map(name -> new Writer(areTransactional ? cast.prefix + name : null))
            .toList();
  }

  Writer writer() {
    return writers.get(cast.any(0, 0, 0, 1));
  }

  Step init() {
    Writer writer = writers.stream().filter(each -> each.id < 0).findFirst().orElse(writer());
    var request =
        new InitProducerIdRequest().transactionalId(writer.name).transactionTimeoutMs(900_000);
    return Step.of(
        cast.oneIn(2) ? request : request.producerId(writer.id).producerEpoch(writer.epoch),
        InitProducerIdResponse.class,
        reply -> {
          if (reply.errorCode() == NONE) {
            writer.become(reply.producerId(), reply.producerEpoch());
          }
        });
  }

  Step addPartitions() {
    Writer writer = writer();
    var topics =
        cast.some(
            () ->
                new AddPartitionsToTxnRequest.AddPartitionsToTxnTopic()
                    .name(cast.topic())
                    .partitions(cast.partitions()));
    return Step.of(
        new AddPartitionsToTxnRequest()
            .v3AndBelowTransactionalId(writer.name)
            .v3AndBelowProducerId(writer.id)
            .v3AndBelowProducerEpoch(writer.epoch)
            .v3AndBelowTopics(topics)
            .transactions(
                List.of(
                    new AddPartitionsToTxnRequest.AddPartitionsToTxnTransaction()
                        .transactionalId(writer.name)
                        .producerId(writer.id)
                        .producerEpoch(writer.epoch)
                        .verifyOnly(cast.oneIn(3))
                        .topics(topics))));
  }

  Step addOffsets() {
    Writer writer = writer();
    return Step.of(
        new AddOffsetsToTxnRequest()
            .transactionalId(writer.name)
            .producerId(writer.id)
            .producerEpoch(writer.epoch)
            .groupId(cast.group()));
  }

  Step commitOffsets() {
    Writer writer = writer();
    String topic = cast.topic();
    var offsets =
        cast.partitions().stream()
            .map(
                index ->
                    new TxnOffsetCommitRequest.TxnOffsetCommitRequestPartition()
                        .partitionIndex(index)
                        .committedOffset(cast.dice.nextInt(100)))
            .toList();
    return Step.of(
        new TxnOffsetCommitRequest()
            .transactionalId(writer.name)
            .producerId(writer.id)
            .producerEpoch(writer.epoch)
            .groupId(cast.group())
            .topics(
                List.of(
                    new TxnOffsetCommitRequest.TxnOffsetCommitRequestTopic()
                        .name(topic)
                        .topicId(cast.idOf(topic))
                        .partitions(offsets))));
  }

  Step end() {
    Writer writer = writer();
    return Step.of(
        new EndTxnRequest()
            .transactionalId(writer.name)
            .producerId(writer.id)
            .producerEpoch(writer.epoch)
            .committed(cast.oneIn(2)),
        EndTxnResponse.class,
        reply -> {
          if (reply.errorCode() == NONE
              && reply.producerId() >= 0
              && !cast.oneIn(8)) { // Or the reply is lost.
            writer.become(reply.producerId(), reply.producerEpoch());
          }
        });
  }

  /** As a tool would, to end a transaction that hangs. */
  Step writeMarkers() {
    var topic =
        new WriteTxnMarkersRequest.WritableTxnMarkerTopic()
            .name(cast.topic())
            .partitionIndexes(cast.partitions());
    return Step.of(
        new WriteTxnMarkersRequest()
            .markers(
                List.of(
                    new WriteTxnMarkersRequest.WritableTxnMarker()
                        .producerId(999_999_999)
                        .producerEpoch((short) cast.dice.nextInt(3))
                        .transactionResult(cast.oneIn(2))
                        .coordinatorEpoch(cast.dice.nextInt(3))
                        .transactionVersion((byte) cast.dice.nextInt(3))
                        .topics(List.of(topic)))));
  }

  Step describe() {
    return Step.of(
        new DescribeTransactionsRequest().transactionalIds(cast.some(() -> writer().name)));
  }

  Step list() {
    return Step.of(
        new ListTransactionsRequest()
            .stateFilters(
                cast.oneIn(2)
                    ? List.of()
                    : cast.some(
                        () ->
                            cast.any(
                                "Ongoing", "Empty", "CompleteCommit", "CompleteAbort", "ongoing")))
            .producerIdFilters(cast.oneIn(2) ? List.of() : List.of(writer().id))
            .transactionalIdPattern(cast.any(null, "", ".*teller", "teller", "(")));
  }
}
