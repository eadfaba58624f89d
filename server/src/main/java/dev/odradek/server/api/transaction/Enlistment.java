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

import dev.odradek.coordinator.transaction.Identity;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.AddPartitionsToTxnRequest;
import dev.odradek.protocol.message.AddPartitionsToTxnRequest.AddPartitionsToTxnTopic;
import dev.odradek.protocol.message.AddPartitionsToTxnRequest.AddPartitionsToTxnTransaction;
import dev.odradek.protocol.message.AddPartitionsToTxnResponse;
import dev.odradek.protocol.message.AddPartitionsToTxnResponse.AddPartitionsToTxnResult;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.record.Clearance;
import dev.odradek.replica.Partition;
import dev.odradek.server.api.PeerCalls;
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
public record Enlistment(Cluster cluster, AddPartitionsToTxnHandler local, PeerCalls peers) {
  /**
   * A producer, and what its request's version says of it.
   *
   * @param hasOwnEpoch whether it leaves the adding of partitions to the brokers
   */
  public record Applicant(
      String transactionalId, Identity producer, boolean hasOwnEpoch, boolean knowsAbortable) {
    /** It has to be taken before the coordinator is asked. */
    public Clearance clearanceFor(Partition partition, int leaderEpoch) {
      return new Clearance(leaderEpoch, partition.log().view().endOffset(), hasOwnEpoch);
    }

    public boolean isAtWorkIn(Partition partition) {
      return partition.log().hasOpenTransaction(producer.id(), producer.epoch());
    }
  }

  /**
   * Gives each partition's outcome. Whatever may pass is COORDINATOR_NOT_AVAILABLE or
   * CONCURRENT_TRANSACTIONS.
   */
  public CompletableFuture<Function<TopicPartition, ErrorCode>> enlist(
      Applicant applicant, Collection<TopicPartition> partitions) {
    var asked =
        new AddPartitionsToTxnTransaction()
            .transactionalId(applicant.transactionalId())
            .producerId(applicant.producer().id())
            .producerEpoch(applicant.producer().epoch())
            .verifyOnly(!applicant.hasOwnEpoch())
            .topics(
                TopicPartition.byTopic(
                    partitions,
                    (topic, indexes) ->
                        new AddPartitionsToTxnTopic().name(topic).partitions(indexes)));
    return ask(asked)
        .exceptionally(failure -> new AddPartitionsToTxnResult())
        .thenApply(
            result -> {
              Map<TopicPartition, ErrorCode> errors = errorsIn(result);
              return partition ->
                  forWriter(errors.getOrDefault(partition, COORDINATOR_NOT_AVAILABLE), applicant);
            });
  }

  private CompletableFuture<AddPartitionsToTxnResult> ask(AddPartitionsToTxnTransaction asked) {
    Topic topic = cluster.snapshot().topic(Topic.TRANSACTION_STATE);
    int coordinator =
        topic == null
            ? Leadership.NO_LEADER
            : topic.homeOf(asked.transactionalId()).leadership().leader();
    return peers.isSelf(coordinator)
        ? local.serve(asked, true)
        : peers
            .call(
                coordinator,
                ApiKey.ADD_PARTITIONS_TO_TXN,
                new AddPartitionsToTxnRequest().transactions(List.of(asked)),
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

  private static ErrorCode forWriter(ErrorCode error, Applicant applicant) {
    return switch (error) {
      case PRODUCER_FENCED -> INVALID_PRODUCER_EPOCH;
      case TRANSACTION_ABORTABLE -> applicant.knowsAbortable() ? error : INVALID_TXN_STATE;
      case CONCURRENT_TRANSACTIONS -> applicant.hasOwnEpoch() ? error : COORDINATOR_NOT_AVAILABLE;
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
