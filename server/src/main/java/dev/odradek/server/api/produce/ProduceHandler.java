package dev.odradek.server.api.produce;

import static dev.odradek.metadata.access.Operation.WRITE;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.metadata.access.ResourceType.TRANSACTIONAL_ID;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUIRED_ACKS;
import static dev.odradek.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.message.ProduceRequest.PartitionProduceData;
import dev.odradek.protocol.message.ProduceRequest.TopicProduceData;
import dev.odradek.protocol.message.ProduceResponse;
import dev.odradek.protocol.message.ProduceResponse.PartitionProduceResponse;
import dev.odradek.protocol.message.ProduceResponse.TopicProduceResponse;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.AddressBook;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import dev.odradek.server.api.LeaderHints;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Produce, v0-13. v2 takes message format v1, and v3 only batches; v7 allows zstd; v8 names bad
 * records; v12 adds partitions to transactions by itself; v13 names topics by id.
 */
public record ProduceHandler(
    Cluster cluster,
    ReplicaManager replicas,
    AddressBook addresses,
    TransactionalWrites transactional,
    Clock clock,
    Executor workers,
    RefusedBatches refused)
    implements ApiHandler<ProduceRequest> {
  private static final int ACKS_ALL = -1;

  /** About a millisecond of inflating. A request that needs more carries on off the loop. */
  private static final long LOOP_BUDGET_BYTES = 1 << 20;

  public ProduceHandler(
      Cluster cluster,
      ReplicaManager replicas,
      AddressBook addresses,
      TransactionalWrites transactional,
      Clock clock,
      Executor workers) {
    this(cluster, replicas, addresses, transactional, clock, workers, new RefusedBatches(clock));
  }

  public boolean seemsMisdirected(ProduceRequest request) {
    for (TopicProduceData data : request.topicData()) {
      Topic byId = cluster.snapshot().topic(data.topicId());
      for (PartitionProduceData each : data.partitionData()) {
        if (!replicas.leads(
            new TopicPartition(byId == null ? data.name() : byId.name(), each.index()))) {
          return true;
        }
      }
    }
    return false;
  }

  @Override
  public CompletableFuture<ProduceResponse> handle(Caller caller, ProduceRequest request) {
    List<PartitionWrite> writes = new ArrayList<>(1);
    List<TopicProduceResponse> topics = new ArrayList<>(request.topicData().size());
    for (TopicProduceData data : request.topicData()) {
      Topic topic =
          caller.version() >= 13
              ? cluster.snapshot().topic(data.topicId())
              : cluster.snapshot().topic(data.name());
      String name = topic == null ? data.name() : topic.name();
      ErrorCode refusal = check(caller, request, name, topic != null);
      List<PartitionProduceResponse> partitions = new ArrayList<>(data.partitionData().size());
      for (PartitionProduceData each : data.partitionData()) {
        var write =
            new PartitionWrite(name, each, caller.version(), request.acks() == ACKS_ALL, refused);
        if (refusal == NONE) {
          write.aimAt(requireNonNull(topic), replicas);
        } else {
          write.fail(refusal);
        }
        writes.add(write);
        partitions.add(write.response());
      }
      topics.add(
          new TopicProduceResponse()
              .name(data.name())
              .topicId(data.topicId())
              .partitionResponses(partitions));
    }
    var response = new ProduceResponse().responses(topics);
    CompletableFuture<?> cleared =
        transactional.clear(writes, request.transactionalId(), caller.version());
    return cleared.thenCompose(done -> append(caller, request, writes, response));
  }

  private CompletableFuture<ProduceResponse> append(
      Caller caller,
      ProduceRequest request,
      List<PartitionWrite> writes,
      ProduceResponse response) {
    int appended = appendWithinBudget(writes);
    if (appended == writes.size()) {
      return acknowledge(caller, request, writes, response);
    }
    return CompletableFuture.runAsync(
            () ->
                writes
                    .subList(appended, writes.size())
                    .forEach(write -> write.append(clock.wallMs(), PartitionWrite.NO_BUDGET)),
            workers)
        .thenCompose(done -> acknowledge(caller, request, writes, response));
  }

  private static ErrorCode check(
      Caller caller, ProduceRequest request, String topic, boolean exists) {
    String transactionalId = request.transactionalId();
    if (transactionalId != null && !caller.may(WRITE, TRANSACTIONAL_ID, transactionalId)) {
      return TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
    }
    if (!exists && caller.version() >= 13) {
      return UNKNOWN_TOPIC_ID;
    }
    if (!caller.may(WRITE, TOPIC, topic)) {
      return TOPIC_AUTHORIZATION_FAILED;
    }
    if (!exists) {
      return UNKNOWN_TOPIC_OR_PARTITION;
    }
    if (request.acks() < ACKS_ALL || request.acks() > 1) {
      return INVALID_REQUIRED_ACKS;
    }
    return Topic.isInternal(topic) ? INVALID_TOPIC_EXCEPTION : NONE;
  }

  /** Returns how many of the writes were dealt with before the budget ran out. */
  private int appendWithinBudget(List<PartitionWrite> writes) {
    long budgetBytes = LOOP_BUDGET_BYTES;
    long nowMs = clock.wallMs();
    for (int i = 0; i < writes.size(); i++) {
      if (budgetBytes <= 0 || !writes.get(i).append(nowMs, budgetBytes)) {
        return i;
      }
      budgetBytes -= writes.get(i).costBytes();
    }
    return writes.size();
  }

  private CompletableFuture<ProduceResponse> acknowledge(
      Caller caller,
      ProduceRequest request,
      List<PartitionWrite> writes,
      ProduceResponse response) {
    caller.finishAppending();
    if (request.acks() == 0) {
      caller.sendNoResponse();
      // Losing its connection is the only way that such a producer can learn of a failure.
      writes.stream()
          .map(write -> write.response().errorCode())
          .filter(error -> error != NONE)
          .findFirst()
          .ifPresent(error -> caller.hangUp("a write with acks=0 failed with " + error));
    }
    List<CompletableFuture<ErrorCode>> pending = new ArrayList<>(0);
    for (PartitionWrite write : writes) {
      CompletableFuture<ErrorCode> outcome = write.whenSafe(request.timeoutMs());
      if (!outcome.isDone()) {
        pending.add(outcome);
      }
    }
    return pending.isEmpty()
        ? completedFuture(withLeaders(response, caller))
        : Futures.all(pending).thenApply(done -> withLeaders(response, caller));
  }

  private ProduceResponse withLeaders(ProduceResponse response, Caller caller) {
    var hints = new LeaderHints(addresses, replicas.snapshot(), caller.peer());
    for (TopicProduceResponse topic : response.responses()) {
      for (PartitionProduceResponse each : topic.partitionResponses()) {
        Leadership leader =
            hints.find(each.errorCode(), topic.name(), topic.topicId(), each.index());
        if (leader != null) {
          each.currentLeader(
              new ProduceResponse.LeaderIdAndEpoch()
                  .leaderId(leader.leader())
                  .leaderEpoch(leader.epoch()));
        }
      }
    }
    return response.nodeEndpoints(
        hints.brokers(
            (id, at, rack) ->
                new ProduceResponse.NodeEndpoint()
                    .nodeId(id)
                    .host(at.host())
                    .port(at.port())
                    .rack(rack)));
  }
}
