package dev.odradek.compat;

import static dev.odradek.protocol.ErrorCode.CONCURRENT_TRANSACTIONS;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.AddOffsetsToTxnRequest;
import dev.odradek.protocol.message.AddOffsetsToTxnResponse;
import dev.odradek.protocol.message.AddPartitionsToTxnRequest;
import dev.odradek.protocol.message.AddPartitionsToTxnRequest.AddPartitionsToTxnTopic;
import dev.odradek.protocol.message.AddPartitionsToTxnResponse;
import dev.odradek.protocol.message.DescribeTransactionsRequest;
import dev.odradek.protocol.message.DescribeTransactionsResponse;
import dev.odradek.protocol.message.DescribeTransactionsResponse.TransactionState;
import dev.odradek.protocol.message.EndTxnRequest;
import dev.odradek.protocol.message.EndTxnResponse;
import dev.odradek.protocol.message.InitProducerIdRequest;
import dev.odradek.protocol.message.InitProducerIdResponse;
import dev.odradek.protocol.message.TxnOffsetCommitRequest;
import dev.odradek.protocol.message.TxnOffsetCommitRequest.TxnOffsetCommitRequestPartition;
import dev.odradek.protocol.message.TxnOffsetCommitRequest.TxnOffsetCommitRequestTopic;
import dev.odradek.protocol.message.TxnOffsetCommitResponse;
import dev.odradek.protocol.record.BatchView;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;

/**
 * A transactional producer that a test drives one request at a time, with the original transaction
 * protocol or with version 2 (KIP-890), which bumps the epoch for each transaction. It retries the
 * errors that a real client retries.
 */
public final class WireTxnProducer {
  public static final int TIMEOUT_MS = 60_000;

  private static final Set<ErrorCode> RETRIABLE_ERRORS =
      Set.of(CONCURRENT_TRANSACTIONS, COORDINATOR_LOAD_IN_PROGRESS, NOT_ENOUGH_REPLICAS);

  public final String transactionalId;
  public WireClient wire;
  public long id = -1;
  public short epoch = -1;
  private final boolean hasEpochPerTransaction;
  private final Map<String, Integer> sequences = new HashMap<>();

  public WireTxnProducer(String transactionalId, boolean hasEpochPerTransaction) {
    this.transactionalId = transactionalId;
    this.hasEpochPerTransaction = hasEpochPerTransaction;
  }

  /**
   * Returns a copy that keeps the current id, epoch and sequences, as a zombie or a delayed request
   * would.
   */
  public WireTxnProducer copy() {
    var twin = new WireTxnProducer(transactionalId, hasEpochPerTransaction);
    twin.wire = wire;
    twin.setIdAndEpoch(id, epoch);
    twin.sequences.putAll(sequences);
    return twin;
  }

  private void setIdAndEpoch(long nextId, short nextEpoch) {
    id = nextId;
    epoch = nextEpoch;
    sequences.clear();
  }

  private static ErrorCode withRetries(Callable<ErrorCode> attempt) {
    return BrokerTestBase.eventually().until(attempt, error -> !RETRIABLE_ERRORS.contains(error));
  }

  public InitProducerIdRequest initRequest() {
    return new InitProducerIdRequest()
        .transactionalId(transactionalId)
        .transactionTimeoutMs(TIMEOUT_MS)
        .producerId(id)
        .producerEpoch(epoch);
  }

  public ErrorCode init(InitProducerIdRequest request, int version) {
    return withRetries(
        () -> {
          InitProducerIdResponse response =
              wire.send(request, version).receive(InitProducerIdResponse.class);
          if (response.errorCode() == NONE) {
            setIdAndEpoch(response.producerId(), response.producerEpoch());
          }
          return response.errorCode();
        });
  }

  /**
   * Sends InitProducerId as a new process would, which fences earlier producers with this
   * transactional id.
   */
  public WireTxnProducer start() {
    setIdAndEpoch(-1, (short) -1);
    assertThat(init(initRequest(), 5)).isEqualTo(NONE);
    return this;
  }

  public List<ErrorCode> add(String topic, List<Integer> partitions, int version) {
    var request =
        new AddPartitionsToTxnRequest()
            .v3AndBelowTransactionalId(transactionalId)
            .v3AndBelowProducerId(id)
            .v3AndBelowProducerEpoch(epoch)
            .v3AndBelowTopics(
                List.of(new AddPartitionsToTxnTopic().name(topic).partitions(partitions)));
    return wire
        .send(request, version)
        .receive(AddPartitionsToTxnResponse.class)
        .resultsByTopicV3AndBelow()
        .get(0)
        .resultsByPartition()
        .stream()
        .sorted(Comparator.comparing(each -> each.partitionIndex()))
        .map(each -> each.partitionErrorCode())
        .toList();
  }

  public ErrorCode add(WireTopic topic, int version) {
    return withRetries(() -> add(topic.name(), List.of(0), version).get(0));
  }

  public ErrorCode addOffsets(String group, int version) {
    var request =
        new AddOffsetsToTxnRequest()
            .transactionalId(transactionalId)
            .producerId(id)
            .producerEpoch(epoch)
            .groupId(group);
    return withRetries(
        () -> wire.send(request, version).receive(AddOffsetsToTxnResponse.class).errorCode());
  }

  public ErrorCode produce(WireTopic topic, TestBatch batch, int version) {
    int count = BatchView.first(batch.bytes()).recordCount();
    batch.withProducer(id, epoch, sequences.getOrDefault(topic.name(), 0)).inTransaction();
    ErrorCode error =
        withRetries(
            () ->
                topic
                    .produce(topic.produceRequest(batch).transactionalId(transactionalId), version)
                    .errorCode());
    sequences.merge(topic.name(), error == NONE ? count : 0, Integer::sum);
    return error;
  }

  /** Produces without sending AddPartitionsToTxn first. */
  public ErrorCode produce(WireTopic topic, String... values) {
    return produce(topic, TestBatch.of(values), hasEpochPerTransaction ? 13 : 10);
  }

  public WireTxnProducer write(WireTopic topic, String... values) {
    if (!hasEpochPerTransaction) {
      assertThat(add(topic, 3)).isEqualTo(NONE);
    }
    assertThat(produce(topic, values)).isEqualTo(NONE);
    return this;
  }

  /** Sends TxnOffsetCommit without sending AddOffsetsToTxn first. */
  public ErrorCode sendOffset(WireClassicMember member, WireTopic topic, long offset, int version) {
    return withRetries(() -> sendOffsetOnce(member, topic, offset, version));
  }

  public ErrorCode sendOffsetOnce(
      WireClassicMember member, WireTopic topic, long offset, int version) {
    var request =
        new TxnOffsetCommitRequest()
            .transactionalId(transactionalId)
            .producerId(id)
            .producerEpoch(epoch)
            .groupId(member.group)
            .memberId(member.id)
            .generationIdOrMemberEpoch(member.generation)
            .topics(
                List.of(
                    new TxnOffsetCommitRequestTopic()
                        .name(topic.name())
                        .topicId(topic.id())
                        .partitions(
                            List.of(
                                new TxnOffsetCommitRequestPartition().committedOffset(offset)))));
    return member
        .wire
        .send(request, version)
        .receive(TxnOffsetCommitResponse.class)
        .topics()
        .get(0)
        .partitions()
        .get(0)
        .errorCode();
  }

  public WireTxnProducer writeOffset(WireClassicMember member, WireTopic topic, long offset) {
    if (!hasEpochPerTransaction) {
      assertThat(addOffsets(member.group, 4)).isEqualTo(NONE);
    }
    assertThat(sendOffset(member, topic, offset, hasEpochPerTransaction ? 6 : 4)).isEqualTo(NONE);
    return this;
  }

  public EndTxnRequest endRequest(boolean commits) {
    return new EndTxnRequest()
        .transactionalId(transactionalId)
        .producerId(id)
        .producerEpoch(epoch)
        .committed(commits);
  }

  public ErrorCode end(boolean commits, int version) {
    return withRetries(
        () -> {
          EndTxnResponse response =
              wire.send(endRequest(commits), version).receive(EndTxnResponse.class);
          if (response.errorCode() == NONE && version >= 5) {
            setIdAndEpoch(response.producerId(), response.producerEpoch());
          }
          return response.errorCode();
        });
  }

  public ErrorCode end(boolean commits) {
    return end(commits, hasEpochPerTransaction ? 5 : 4);
  }

  /** Ends the transaction, and waits until its markers are written. */
  public WireTxnProducer finish(boolean commits) {
    assertThat(end(commits)).isEqualTo(NONE);
    awaitState(commits ? "CompleteCommit" : "CompleteAbort");
    return this;
  }

  public void awaitState(String state) {
    BrokerTestBase.eventually()
        .untilAsserted(() -> assertThat(describe().transactionState()).isEqualTo(state));
  }

  public TransactionState describe() {
    return wire.send(new DescribeTransactionsRequest().transactionalIds(List.of(transactionalId)))
        .receive(DescribeTransactionsResponse.class)
        .transactionStates()
        .get(0);
  }
}
