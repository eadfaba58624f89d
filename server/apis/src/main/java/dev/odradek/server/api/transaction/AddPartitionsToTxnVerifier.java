package dev.odradek.server.api.transaction;

import static dev.odradek.protocol.ErrorCode.CONCURRENT_TRANSACTIONS;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_ID_MAPPING;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.INVALID_TXN_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.PRODUCER_FENCED;
import static dev.odradek.protocol.ErrorCode.TRANSACTION_ABORTABLE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_SERVER_ERROR;

import dev.odradek.coordinator.transaction.ProducerIdAndEpoch;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.AddPartitionsToTxnRequest;
import dev.odradek.protocol.message.AddPartitionsToTxnRequest.AddPartitionsToTxnTopic;
import dev.odradek.protocol.message.AddPartitionsToTxnRequest.AddPartitionsToTxnTransaction;
import dev.odradek.protocol.message.AddPartitionsToTxnResponse;
import dev.odradek.protocol.message.AddPartitionsToTxnResponse.AddPartitionsToTxnResult;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.record.VerificationGuard;
import dev.odradek.replica.Partition;
import dev.odradek.server.request.InterBrokerConnectionPool;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Has the coordinator, wherever it is, confirm a partition's first write in a transaction. Without
 * that, a late write would open a transaction that nobody ends (KIP-890).
 */
public record AddPartitionsToTxnVerifier(
    Cluster cluster, AddPartitionsToTxnHandler local, InterBrokerConnectionPool connections) {
  /**
   * A producer, and what its request's version says of it.
   *
   * @param isTransactionV2 whether it leaves the adding of partitions to the brokers
   */
  public record TransactionalWriter(
      String transactionalId,
      ProducerIdAndEpoch producer,
      boolean isTransactionV2,
      boolean supportsAbortableError) {
    /** It has to be taken before the coordinator is asked. */
    public VerificationGuard newGuard(Partition partition, int leaderEpoch) {
      return new VerificationGuard(
          leaderEpoch, partition.log().view().logEndOffset(), isTransactionV2);
    }

    public boolean hasOpenTransactionIn(Partition partition) {
      return partition.log().hasOpenTransaction(producer.id(), producer.epoch());
    }
  }

  /**
   * Gives each partition's outcome. Whatever may pass is COORDINATOR_NOT_AVAILABLE or
   * CONCURRENT_TRANSACTIONS.
   */
  public CompletableFuture<Function<TopicPartition, ErrorCode>> addOrVerify(
      TransactionalWriter writer, Collection<TopicPartition> partitions) {
    var requested =
        new AddPartitionsToTxnTransaction()
            .transactionalId(writer.transactionalId())
            .producerId(writer.producer().id())
            .producerEpoch(writer.producer().epoch())
            .verifyOnly(!writer.isTransactionV2())
            .topics(
                TopicPartition.byTopic(
                    partitions,
                    (topic, indexes) ->
                        new AddPartitionsToTxnTopic().name(topic).partitions(indexes)));
    return sendToCoordinator(requested)
        .exceptionally(failure -> new AddPartitionsToTxnResult())
        .thenApply(
            result -> {
              Map<TopicPartition, ErrorCode> errors = errorsIn(result);
              return partition ->
                  toProducerError(
                      errors.getOrDefault(partition, COORDINATOR_NOT_AVAILABLE), writer);
            });
  }

  private CompletableFuture<AddPartitionsToTxnResult> sendToCoordinator(
      AddPartitionsToTxnTransaction requested) {
    Topic topic = cluster.snapshot().topic(Topic.TRANSACTION_STATE);
    int coordinator =
        topic == null
            ? LeaderAndIsr.NO_LEADER
            : topic.partitionFor(requested.transactionalId()).leaderAndIsr().leader();
    return connections.isSelf(coordinator)
        ? local.serve(requested, true)
        : connections
            .send(
                coordinator,
                ApiKey.ADD_PARTITIONS_TO_TXN,
                new AddPartitionsToTxnRequest().transactions(List.of(requested)),
                AddPartitionsToTxnResponse.class)
            .thenApply(response -> response.resultsByTransaction().get(0));
  }

  private static Map<TopicPartition, ErrorCode> errorsIn(AddPartitionsToTxnResult result) {
    Map<TopicPartition, ErrorCode> errors = new HashMap<>();
    for (var topic : result.topicResults()) {
      topic
          .resultsByPartition()
          .forEach(
              each ->
                  errors.put(
                      new TopicPartition(topic.name(), each.partitionIndex()),
                      each.partitionErrorCode()));
    }
    return errors;
  }

  private static ErrorCode toProducerError(ErrorCode error, TransactionalWriter writer) {
    return switch (error) {
      case PRODUCER_FENCED -> INVALID_PRODUCER_EPOCH;
      case TRANSACTION_ABORTABLE -> writer.supportsAbortableError() ? error : INVALID_TXN_STATE;
      case CONCURRENT_TRANSACTIONS -> writer.isTransactionV2() ? error : COORDINATOR_NOT_AVAILABLE;
      case NONE,
          INVALID_PRODUCER_ID_MAPPING,
          INVALID_REQUEST,
          POLICY_VIOLATION,
          UNKNOWN_SERVER_ERROR ->
          error;
      default -> COORDINATOR_NOT_AVAILABLE;
    };
  }
}
