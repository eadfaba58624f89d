package dev.odradek.assurance.differential;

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

/** Generates the requests of two producers, which are transactional or only idempotent. */
final class TransactionRequests {
  static final class Writer {
    final String name;
    final Map<String, Integer> sequences = new HashMap<>();
    long id = -1;
    short epoch = -1;

    Writer(String name) {
      this.name = name;
    }

    void setIdAndEpoch(long newId, short newEpoch) {
      id = newId;
      epoch = newEpoch;
      sequences.clear();
    }
  }

  private final EpisodeContext context;
  private final List<Writer> writers;

  TransactionRequests(EpisodeContext context, boolean areTransactional) {
    this.context = context;
    writers =
        Stream.of("teller", "clerk")
            .map(name -> new Writer(areTransactional ? context.prefix + name : null))
            .toList();
  }

  Writer writer() {
    return writers.get(context.any(0, 0, 0, 1));
  }

  GeneratedRequest init() {
    Writer writer = writers.stream().filter(each -> each.id < 0).findFirst().orElse(writer());
    var request =
        new InitProducerIdRequest().transactionalId(writer.name).transactionTimeoutMs(900_000);
    return GeneratedRequest.of(
        context.oneIn(2) ? request : request.producerId(writer.id).producerEpoch(writer.epoch),
        InitProducerIdResponse.class,
        response -> {
          if (response.errorCode() == NONE) {
            writer.setIdAndEpoch(response.producerId(), response.producerEpoch());
          }
        });
  }

  GeneratedRequest addPartitions() {
    Writer writer = writer();
    var topics =
        context.some(
            () ->
                new AddPartitionsToTxnRequest.AddPartitionsToTxnTopic()
                    .name(context.topic())
                    .partitions(context.partitions()));
    return GeneratedRequest.of(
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
                        .verifyOnly(context.oneIn(3))
                        .topics(topics))));
  }

  GeneratedRequest addOffsets() {
    Writer writer = writer();
    return GeneratedRequest.of(
        new AddOffsetsToTxnRequest()
            .transactionalId(writer.name)
            .producerId(writer.id)
            .producerEpoch(writer.epoch)
            .groupId(context.group()));
  }

  GeneratedRequest commitOffsets() {
    Writer writer = writer();
    String topic = context.topic();
    var offsets =
        context.partitions().stream()
            .map(
                index ->
                    new TxnOffsetCommitRequest.TxnOffsetCommitRequestPartition()
                        .partitionIndex(index)
                        .committedOffset(context.random.nextInt(100)))
            .toList();
    return GeneratedRequest.of(
        new TxnOffsetCommitRequest()
            .transactionalId(writer.name)
            .producerId(writer.id)
            .producerEpoch(writer.epoch)
            .groupId(context.group())
            .topics(
                List.of(
                    new TxnOffsetCommitRequest.TxnOffsetCommitRequestTopic()
                        .name(topic)
                        .topicId(context.idOf(topic))
                        .partitions(offsets))));
  }

  GeneratedRequest end() {
    Writer writer = writer();
    return GeneratedRequest.of(
        new EndTxnRequest()
            .transactionalId(writer.name)
            .producerId(writer.id)
            .producerEpoch(writer.epoch)
            .committed(context.oneIn(2)),
        EndTxnResponse.class,
        response -> {
          if (response.errorCode() == NONE
              && response.producerId() >= 0
              // One time in eight, the producer acts as if the response was lost.
              && !context.oneIn(8)) {
            writer.setIdAndEpoch(response.producerId(), response.producerEpoch());
          }
        });
  }

  /** Writes a marker as a tool would, to end a hanging transaction. */
  GeneratedRequest writeMarkers() {
    var topic =
        new WriteTxnMarkersRequest.WritableTxnMarkerTopic()
            .name(context.topic())
            .partitionIndexes(context.partitions());
    return GeneratedRequest.of(
        new WriteTxnMarkersRequest()
            .markers(
                List.of(
                    new WriteTxnMarkersRequest.WritableTxnMarker()
                        .producerId(999_999_999)
                        .producerEpoch((short) context.random.nextInt(3))
                        .transactionResult(context.oneIn(2))
                        .coordinatorEpoch(context.random.nextInt(3))
                        .transactionVersion((byte) context.random.nextInt(3))
                        .topics(List.of(topic)))));
  }

  GeneratedRequest describe() {
    return GeneratedRequest.of(
        new DescribeTransactionsRequest().transactionalIds(context.some(() -> writer().name)));
  }

  GeneratedRequest list() {
    return GeneratedRequest.of(
        new ListTransactionsRequest()
            .stateFilters(
                context.oneIn(2)
                    ? List.of()
                    : context.some(
                        () ->
                            context.any(
                                "Ongoing", "Empty", "CompleteCommit", "CompleteAbort", "ongoing")))
            .producerIdFilters(context.oneIn(2) ? List.of() : List.of(writer().id))
            .transactionalIdPattern(context.any(null, "", ".*teller", "teller", "(")));
  }
}
