package dev.odradek.server.api.share;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.ShareCoordinator;
import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.delivery.ShareStateResult;
import dev.odradek.coordinator.delivery.StateWrite;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Backoff;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Futures;
import dev.odradek.platform.LogRateLimiter;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.DeleteShareGroupStateResponse;
import dev.odradek.protocol.message.InitializeShareGroupStateResponse;
import dev.odradek.protocol.message.ReadShareGroupStateResponse;
import dev.odradek.protocol.message.WriteShareGroupStateResponse;
import dev.odradek.server.config.ShareConfigKeys;
import dev.odradek.server.request.InterBrokerConnectionPool;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reaches the share coordinator of a share partition, on this broker or another. Kafka's
 * counterpart is {@code DefaultStatePersister}.
 *
 * <p>Every request can be repeated, so it is retried through a change of coordinator, for up to
 * {@code share.coordinator.write.timeout.ms}. A result never fails: it then has the error {@code
 * COORDINATOR_NOT_AVAILABLE}, and the request may still have been carried out.
 */
public final class ShareStateClient {
  private static final Logger LOG = LoggerFactory.getLogger(ShareStateClient.class);
  private static final ShareStateResult UNAVAILABLE =
      ShareStateResult.of(COORDINATOR_NOT_AVAILABLE);
  private static final Set<ErrorCode> RETRIABLE =
      Set.of(
          NOT_COORDINATOR,
          COORDINATOR_NOT_AVAILABLE,
          COORDINATOR_LOAD_IN_PROGRESS,
          UNKNOWN_TOPIC_OR_PARTITION);

  /**
   * One request, as a call to the local coordinator and as a request to the broker with the given
   * id.
   */
  private record Call(
      SharePartitionKey key,
      Supplier<CompletableFuture<ShareStateResult>> local,
      IntFunction<CompletableFuture<ShareStateResult>> remote) {}

  private final ShareDependencies broker;
  private final ShareCoordinator coordinator;
  private final InterBrokerConnectionPool connections;
  private final LogRateLimiter warnings;
  private final int timeoutMs;

  ShareStateClient(
      ShareDependencies broker,
      ShareCoordinator coordinator,
      InterBrokerConnectionPool connections) {
    this.broker = broker;
    this.coordinator = coordinator;
    this.connections = connections;
    warnings = new LogRateLimiter(broker.clock());
    timeoutMs = broker.config().get().get(ShareConfigKeys.WRITE_TIMEOUT_MS);
  }

  /** Reads a state without taking it over, and without creating it or the state topic. */
  public CompletableFuture<ShareStateResult> describe(SharePartitionKey key) {
    return hasStateTopic() ? read(key, -1) : completedFuture(ShareStateResult.of(NONE));
  }

  CompletableFuture<ShareStateResult> read(SharePartitionKey key, int leaderEpoch) {
    return send(
        new Call(
            key,
            () -> coordinator.read(key, leaderEpoch),
            to ->
                connections
                    .send(
                        to,
                        ApiKey.READ_SHARE_GROUP_STATE,
                        ShareStateMessages.readRequest(key, leaderEpoch),
                        ReadShareGroupStateResponse.class)
                    .thenApply(ShareStateMessages::resultOf)));
  }

  CompletableFuture<ShareStateResult> write(
      SharePartitionKey key, int stateEpoch, int leaderEpoch, StateWrite write) {
    return send(
        new Call(
            key,
            () ->
                coordinator.write(
                    key, stateEpoch, leaderEpoch, write.startOffset(), write.batches()),
            to ->
                connections
                    .send(
                        to,
                        ApiKey.WRITE_SHARE_GROUP_STATE,
                        ShareStateMessages.writeRequest(key, stateEpoch, leaderEpoch, write),
                        WriteShareGroupStateResponse.class)
                    .thenApply(
                        response ->
                            ShareStateResult.of(
                                response.results().get(0).partitions().get(0).errorCode()))));
  }

  CompletableFuture<ShareStateResult> initialize(
      SharePartitionKey key, long startOffset, boolean isReset) {
    return send(
        new Call(
            key,
            () -> coordinator.initialize(key, startOffset, isReset),
            to ->
                connections
                    .send(
                        to,
                        ApiKey.INITIALIZE_SHARE_GROUP_STATE,
                        ShareStateMessages.initializeRequest(key, startOffset, isReset),
                        InitializeShareGroupStateResponse.class)
                    .thenApply(
                        response ->
                            ShareStateResult.of(
                                response.results().get(0).partitions().get(0).errorCode()))));
  }

  CompletableFuture<ShareStateResult> delete(SharePartitionKey key) {
    return !hasStateTopic()
        ? completedFuture(ShareStateResult.of(NONE))
        : send(
            new Call(
                key,
                () -> coordinator.delete(key),
                to ->
                    connections
                        .send(
                            to,
                            ApiKey.DELETE_SHARE_GROUP_STATE,
                            ShareStateMessages.deleteRequest(key),
                            DeleteShareGroupStateResponse.class)
                        .thenApply(
                            response ->
                                ShareStateResult.of(
                                    response.results().get(0).partitions().get(0).errorCode()))));
  }

  private boolean hasStateTopic() {
    return !broker.cluster().snapshot().topicId(Topic.SHARE_GROUP_STATE).equals(Uuid.ZERO);
  }

  private CompletableFuture<ShareStateResult> send(Call call) {
    return send(call, broker.clock().monotonicMs() + timeoutMs, new Backoff(Long.MAX_VALUE));
  }

  private CompletableFuture<ShareStateResult> send(Call call, long deadlineMs, Backoff backoff) {
    Clock clock = broker.clock();
    return Futures.within(
            deadlineMs - clock.monotonicMs(),
            clock,
            attempt(call).exceptionally(failure -> UNAVAILABLE),
            UNAVAILABLE)
        .thenCompose(
            result -> {
              if (!RETRIABLE.contains(result.error())) {
                return completedFuture(result);
              }
              long delayMs = backoff.nextMs();
              if (clock.monotonicMs() + delayMs >= deadlineMs) {
                return completedFuture(UNAVAILABLE);
              }
              var due = new CompletableFuture<Void>();
              clock.schedule(delayMs, () -> due.complete(null));
              return due.thenComposeAsync(now -> send(call, deadlineMs, backoff), broker.workers())
                  .exceptionally(stopping -> UNAVAILABLE);
            });
  }

  private CompletableFuture<ShareStateResult> attempt(Call call) {
    return hasStateTopic()
        ? route(call)
        : broker
            .topicCreation()
            .get()
            .ensureExists(Topic.SHARE_GROUP_STATE)
            .thenCompose(
                reason -> {
                  if (reason.isPresent() && !hasStateTopic() && warnings.tryAcquire()) {
                    LOG.warn(
                        "{} cannot be created, so share consumers get no records. {} If brokers are missing, start them or lower share.coordinator.state.topic.replication.factor.",
                        Topic.SHARE_GROUP_STATE,
                        reason.get());
                  }
                  return route(call);
                });
  }

  private CompletableFuture<ShareStateResult> route(Call call) {
    Topic topic = broker.cluster().snapshot().topic(Topic.SHARE_GROUP_STATE);
    int leader =
        topic == null
            ? LeaderAndIsr.NO_LEADER
            : topic.partitionFor(call.key().coordinatorKey()).leaderAndIsr().leader();
    return connections.isSelf(leader) ? call.local().get() : call.remote().apply(leader);
  }
}
