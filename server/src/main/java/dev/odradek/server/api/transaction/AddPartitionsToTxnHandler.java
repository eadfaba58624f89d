package dev.odradek.server.api.transaction;

import static dev.odradek.metadata.access.Operation.CLUSTER_ACTION;
import static dev.odradek.metadata.access.Operation.WRITE;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.metadata.access.ResourceType.TRANSACTIONAL_ID;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OPERATION_NOT_ATTEMPTED;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.TRANSACTION_ABORTABLE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toSet;

import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.coordinator.transaction.Identity;
import dev.odradek.metadata.Cluster;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.AddPartitionsToTxnRequest;
import dev.odradek.protocol.message.AddPartitionsToTxnRequest.AddPartitionsToTxnTransaction;
import dev.odradek.protocol.message.AddPartitionsToTxnResponse;
import dev.odradek.protocol.message.AddPartitionsToTxnResponse.AddPartitionsToTxnPartitionResult;
import dev.odradek.protocol.message.AddPartitionsToTxnResponse.AddPartitionsToTxnResult;
import dev.odradek.protocol.message.AddPartitionsToTxnResponse.AddPartitionsToTxnTopicResult;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * AddPartitionsToTxn, v0-5. v2 knows PRODUCER_FENCED; v4 is for brokers, which send many and may
 * only ask.
 */
public record AddPartitionsToTxnHandler(Cluster cluster, TransactionCoordinator transactions)
    implements ApiHandler<AddPartitionsToTxnRequest> {
  public boolean seemsMisdirected(AddPartitionsToTxnRequest request) {
    return (request.transactions().isEmpty()
            ? List.of(toLateForm(request))
            : request.transactions())
        .stream()
            .anyMatch(
                asked ->
                    !transactions.coordinates(asked.transactionalId())
                        || !partitionsOf(asked).stream().allMatch(this::exists));
  }

  @Override
  public CompletableFuture<AddPartitionsToTxnResponse> handle(
      Caller caller, AddPartitionsToTxnRequest request) {
    if (caller.version() >= 4) {
      if (!caller.mayOnCluster(CLUSTER_ACTION)) {
        return completedFuture(
            new AddPartitionsToTxnResponse().errorCode(CLUSTER_AUTHORIZATION_FAILED));
      }
      caller.waiveQuotas();
      return Futures.all(request.transactions().stream().map(asked -> serve(asked, true)).toList())
          .thenApply(results -> new AddPartitionsToTxnResponse().resultsByTransaction(results));
    }
    return serveClient(caller, toLateForm(request))
        .thenApply(
            result ->
                new AddPartitionsToTxnResponse().resultsByTopicV3AndBelow(result.topicResults()));
  }

  private CompletableFuture<AddPartitionsToTxnResult> serveClient(
      Caller caller, AddPartitionsToTxnTransaction asked) {
    if (!caller.may(WRITE, TRANSACTIONAL_ID, asked.transactionalId())) {
      return completedFuture(result(asked, partition -> TRANSACTIONAL_ID_AUTHORIZATION_FAILED));
    }
    Set<String> barred =
        asked.topics().stream()
            .map(AddPartitionsToTxnRequest.AddPartitionsToTxnTopic::name)
            .filter(topic -> !caller.may(WRITE, TOPIC, topic))
            .collect(toSet());
    return barred.isEmpty()
        ? serve(asked, caller.version() >= 2)
        : completedFuture(
            result(
                asked,
                partition ->
                    barred.contains(partition.topic())
                        ? TOPIC_AUTHORIZATION_FAILED
                        : OPERATION_NOT_ATTEMPTED));
  }

  private static AddPartitionsToTxnTransaction toLateForm(AddPartitionsToTxnRequest request) {
    return new AddPartitionsToTxnTransaction()
        .transactionalId(request.v3AndBelowTransactionalId())
        .producerId(request.v3AndBelowProducerId())
        .producerEpoch(request.v3AndBelowProducerEpoch())
        .topics(request.v3AndBelowTopics());
  }

  CompletableFuture<AddPartitionsToTxnResult> serve(
      AddPartitionsToTxnTransaction asked, boolean knowsProducerFenced) {
    Set<TopicPartition> partitions = partitionsOf(asked);
    if (asked.transactionalId().isEmpty()) {
      return completedFuture(result(asked, partition -> INVALID_REQUEST));
    }
    if (!partitions.stream().allMatch(this::exists)) {
      return completedFuture(
          result(
              asked,
              partition ->
                  exists(partition) ? OPERATION_NOT_ATTEMPTED : UNKNOWN_TOPIC_OR_PARTITION));
    }
    var producer = new Identity(asked.producerId(), asked.producerEpoch());
    return (asked.verifyOnly()
            ? transactions.verify(asked.transactionalId(), producer)
            : transactions.submit(
                asked.transactionalId(), rules -> rules.add(producer, partitions)))
        .thenApply(
            decision ->
                result(
                    asked,
                    partition ->
                        decision.error() == NONE
                                && !decision.transaction().partitions().contains(partition)
                            ? TRANSACTION_ABORTABLE
                            : Fencing.told(decision.error(), knowsProducerFenced)));
  }

  private boolean exists(TopicPartition partition) {
    return cluster.snapshot().partition(partition.topic(), partition.partition()) != null;
  }

  private static Set<TopicPartition> partitionsOf(AddPartitionsToTxnTransaction asked) {
    Set<TopicPartition> partitions = new LinkedHashSet<>();
    asked
        .topics()
        .forEach(topic -> partitions.addAll(TopicPartition.of(topic.name(), topic.partitions())));
    return partitions;
  }

  private static AddPartitionsToTxnResult result(
      AddPartitionsToTxnTransaction asked, Function<TopicPartition, ErrorCode> outcome) {
    List<AddPartitionsToTxnTopicResult> topics = new ArrayList<>();
    for (var topic : asked.topics()) {
      topics.add(
          new AddPartitionsToTxnTopicResult()
              .name(topic.name())
              .resultsByPartition(
                  TopicPartition.of(topic.name(), topic.partitions()).stream()
                      .map(
                          each ->
                              new AddPartitionsToTxnPartitionResult()
                                  .partitionIndex(each.partition())
                                  .partitionErrorCode(outcome.apply(each)))
                      .toList()));
    }
    return new AddPartitionsToTxnResult()
        .transactionalId(asked.transactionalId())
        .topicResults(topics);
  }
}
