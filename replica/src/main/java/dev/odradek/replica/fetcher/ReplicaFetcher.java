package dev.odradek.replica.fetcher;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.interbroker.InterBrokerClient.BrokerConnection;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchRequest.FetchTopic;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.ListOffsetsRequest;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.replica.Partition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one Fetch request in flight to one leader, for all partitions that are ready. It is the
 * counterpart of Kafka's {@code ReplicaFetcherThread}, driven by callbacks in place of a thread.
 *
 * <p>The leader delays a fetch that finds no records. If another partition becomes ready meanwhile,
 * an empty ListOffsets request is sent behind the fetch, which makes the leader respond at once.
 */
final class ReplicaFetcher {
  private static final long NEVER = Long.MAX_VALUE;

  private final Endpoint endpoint;
  private final ReplicaFetcherManager.Shared shared;

  /**
   * Partitions that have just received records move to the end, or they could fill every response.
   */
  private final Map<Partition, PartitionFetchState> fetchStates = new LinkedHashMap<>();

  private Set<PartitionFetchState> inFlight = Set.of();
  private int brokerEpoch;
  private @Nullable BrokerConnection connection;
  private boolean hasSentWakeup;
  private long deadlineMs;
  private Clock.@Nullable Timer timer;
  private long timerDueMs = NEVER;

  ReplicaFetcher(Endpoint endpoint, ReplicaFetcherManager.Shared shared) {
    this.endpoint = endpoint;
    this.shared = shared;
  }

  Endpoint endpoint() {
    return endpoint;
  }

  synchronized void setPartitions(List<Partition> partitions, int ownBrokerEpoch) {
    brokerEpoch = ownBrokerEpoch;
    fetchStates.keySet().retainAll(new HashSet<>(partitions));
    for (Partition partition : partitions) {
      PartitionFetchState state = fetchStates.get(partition);
      if (state == null || state.leaderEpoch() != partition.leaderEpoch()) {
        fetchStates.put(partition, new PartitionFetchState(partition, shared, this::maybeFetch));
      }
    }
    maybeFetch();
  }

  private synchronized void maybeFetch() {
    long nowMs = shared.clock().monotonicMs();
    long dueMs = NEVER;
    List<PartitionFetchState> ready = new ArrayList<>();
    for (PartitionFetchState state : fetchStates.values()) {
      if (!inFlight.contains(state)) {
        long readyMs = state.readyMs(nowMs);
        if (readyMs <= nowMs) {
          ready.add(state);
        } else {
          dueMs = Math.min(dueMs, readyMs);
        }
      }
    }
    if (!ready.isEmpty() && inFlight.isEmpty()) {
      fetch(ready, nowMs);
    } else if (!ready.isEmpty() && !hasSentWakeup && connection != null) {
      hasSentWakeup = true;
      connection.send(ApiKey.LIST_OFFSETS, new ListOffsetsRequest(), response -> response);
    }
    setTimer(inFlight.isEmpty() ? dueMs : Math.min(dueMs, deadlineMs), nowMs);
  }

  /**
   * Moves the timer only to an earlier time. Firing too early does no harm, so most fetches leave
   * it alone.
   */
  private void setTimer(long dueMs, long nowMs) {
    if (dueMs < timerDueMs && !fetchStates.isEmpty()) {
      cancelTimer();
      timerDueMs = dueMs;
      timer = shared.clock().schedule(dueMs - nowMs, this::onTimer);
    }
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel();
    }
    timerDueMs = NEVER;
  }

  private synchronized void onTimer() {
    timerDueMs = NEVER;
    if (!inFlight.isEmpty() && shared.clock().monotonicMs() >= deadlineMs && connection != null) {
      connection.close();
    } else {
      maybeFetch();
    }
  }

  private void fetch(List<PartitionFetchState> ready, long nowMs) {
    ReplicaFetcherConfig config = shared.config();
    Map<Uuid, Map<Integer, PartitionFetchState>> byTopic = new LinkedHashMap<>();
    for (PartitionFetchState state : ready) {
      Partition partition = state.partition();
      byTopic
          .computeIfAbsent(partition.topicId(), id -> new LinkedHashMap<>())
          .put(partition.name().partition(), state);
    }
    List<FetchTopic> topics = new ArrayList<>();
    byTopic.forEach(
        (id, each) ->
            topics.add(
                new FetchTopic()
                    .topicId(id)
                    .partitions(
                        each.values().stream().map(PartitionFetchState::buildFetch).toList())));
    var request =
        new FetchRequest()
            .replicaState(
                new FetchRequest.ReplicaState()
                    .replicaId(config.brokerId())
                    .replicaEpoch(brokerEpoch))
            .maxWaitMs(config.maxWaitMs())
            .minBytes(config.minBytes())
            .maxBytes(config.responseMaxBytes())
            .topics(topics);
    inFlight = new LinkedHashSet<>(ready);
    hasSentWakeup = false;
    deadlineMs = nowMs + config.maxWaitMs() + config.timeoutMs();
    connection =
        connection == null
            ? shared.interBrokerClient().connect(endpoint.host(), endpoint.port())
            : connection;
    connection
        .send(ApiKey.FETCH, request, response -> processResponse((FetchResponse) response, byTopic))
        .whenComplete(this::onFetchComplete);
  }

  /** Returns the partitions that received records. It runs without the fetcher's lock. */
  private static List<PartitionFetchState> processResponse(
      FetchResponse response, Map<Uuid, Map<Integer, PartitionFetchState>> byTopic) {
    if (response.errorCode() != NONE) {
      throw new MalformedException("the fetch failed with " + response.errorCode());
    }
    List<PartitionFetchState> withRecords = new ArrayList<>();
    for (var topic : response.responses()) {
      for (var data : topic.partitions()) {
        PartitionFetchState state =
            byTopic.getOrDefault(topic.topicId(), Map.of()).get(data.partitionIndex());
        if (state != null && state.processResponse(data)) {
          withRecords.add(state);
        }
      }
    }
    return withRecords;
  }

  private synchronized void onFetchComplete(
      @Nullable List<PartitionFetchState> withRecords, @Nullable Throwable failure) {
    if (withRecords == null) {
      inFlight.forEach(
          state ->
              state.backOff(
                  "its leader at " + endpoint.address() + " does not answer (" + failure + ")"));
      closeConnection();
    } else {
      withRecords.stream()
          .filter(each -> fetchStates.remove(each.partition(), each))
          .toList()
          .forEach(each -> fetchStates.put(each.partition(), each));
    }
    inFlight = Set.of();
    maybeFetch();
  }

  private void closeConnection() {
    BrokerConnection closing = connection;
    connection = null;
    if (closing != null) {
      closing.close();
    }
  }

  synchronized void close() {
    fetchStates.clear();
    cancelTimer();
    closeConnection();
  }
}
