package dev.odradek.replica.follow;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchRequest.FetchTopic;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.ListOffsetsRequest;
import dev.odradek.protocol.peer.Peers.Link;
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
 * Keeps one fetch under way to one leader, for all the partitions that are ready for it.
 *
 * <p>The leader holds a fetch that finds nothing. When another partition becomes ready meanwhile, a
 * request of another kind is sent behind the fetch, which ends that wait.
 */
final class Fetcher {
  private static final long NEVER = Long.MAX_VALUE;

  private final Endpoint endpoint;
  private final Fetchers.Shared shared;

  /** Those that got records last come last, or they could fill every response. */
  private final Map<Partition, Follower> followers = new LinkedHashMap<>();

  private Set<Follower> asked = Set.of();
  private int brokerEpoch;
  private @Nullable Link link;
  private boolean isHurried;
  private long deadlineMs;
  private Clock.@Nullable Timer timer;
  private long timerDueMs = NEVER;

  Fetcher(Endpoint endpoint, Fetchers.Shared shared) {
    this.endpoint = endpoint;
    this.shared = shared;
  }

  Endpoint endpoint() {
    return endpoint;
  }

  synchronized void follow(List<Partition> partitions, int ownBrokerEpoch) {
    brokerEpoch = ownBrokerEpoch;
    followers.keySet().retainAll(new HashSet<>(partitions));
    for (Partition partition : partitions) {
      Follower follower = followers.get(partition);
      if (follower == null || follower.epoch() != partition.leaderEpoch()) {
        followers.put(partition, new Follower(partition, shared, this::wake));
      }
    }
    wake();
  }

  private synchronized void wake() {
    long nowMs = shared.clock().monotonicMs();
    long dueMs = NEVER;
    List<Follower> ready = new ArrayList<>();
    for (Follower follower : followers.values()) {
      if (!asked.contains(follower)) {
        long readyMs = follower.readyMs(nowMs);
        if (readyMs <= nowMs) {
          ready.add(follower);
        } else {
          dueMs = Math.min(dueMs, readyMs);
        }
      }
    }
    if (!ready.isEmpty() && asked.isEmpty()) {
      fetch(ready, nowMs);
    } else if (!ready.isEmpty() && !isHurried && link != null) {
      isHurried = true;
      link.call(ApiKey.LIST_OFFSETS, new ListOffsetsRequest(), answer -> answer);
    }
    setTimer(asked.isEmpty() ? dueMs : Math.min(dueMs, deadlineMs), nowMs);
  }

  /** One that rings too early does no harm, so most fetches leave it as it is. */
  private void setTimer(long dueMs, long nowMs) {
    if (dueMs < timerDueMs && !followers.isEmpty()) {
      cancelTimer();
      timerDueMs = dueMs;
      timer = shared.clock().schedule(dueMs - nowMs, this::ring);
    }
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel();
    }
    timerDueMs = NEVER;
  }

  private synchronized void ring() {
    timerDueMs = NEVER;
    if (!asked.isEmpty() && shared.clock().monotonicMs() >= deadlineMs && link != null) {
      link.close();
    } else {
      wake();
    }
  }

  private void fetch(List<Follower> ready, long nowMs) {
    FetchSettings settings = shared.settings();
    Map<Uuid, Map<Integer, Follower>> byTopic = new LinkedHashMap<>();
    for (Follower follower : ready) {
      Partition partition = follower.partition();
      byTopic
          .computeIfAbsent(partition.topicId(), id -> new LinkedHashMap<>())
          .put(partition.name().partition(), follower);
    }
    List<FetchTopic> topics = new ArrayList<>();
    byTopic.forEach(
        (id, each) ->
            topics.add(
                new FetchTopic()
                    .topicId(id)
                    .partitions(each.values().stream().map(Follower::ask).toList())));
    var request =
        new FetchRequest()
            .replicaState(
                new FetchRequest.ReplicaState()
                    .replicaId(settings.brokerId())
                    .replicaEpoch(brokerEpoch))
            .maxWaitMs(settings.maxWaitMs())
            .minBytes(settings.minBytes())
            .maxBytes(settings.responseMaxBytes())
            .topics(topics);
    asked = new LinkedHashSet<>(ready);
    isHurried = false;
    deadlineMs = nowMs + settings.maxWaitMs() + settings.timeoutMs();
    link = link == null ? shared.peers().connect(endpoint.host(), endpoint.port()) : link;
    link.call(ApiKey.FETCH, request, response -> store((FetchResponse) response, byTopic))
        .whenComplete(this::finish);
  }

  /** Returns the followers that got records. It runs without the lock. */
  private static List<Follower> store(
      FetchResponse response, Map<Uuid, Map<Integer, Follower>> byTopic) {
    if (response.errorCode() != NONE) {
      throw new MalformedException("the fetch failed with " + response.errorCode());
    }
    List<Follower> fed = new ArrayList<>();
    for (var topic : response.responses()) {
      for (var data : topic.partitions()) {
        Follower follower =
            byTopic.getOrDefault(topic.topicId(), Map.of()).get(data.partitionIndex());
        if (follower != null && follower.take(data)) {
          fed.add(follower);
        }
      }
    }
    return fed;
  }

  private synchronized void finish(@Nullable List<Follower> fed, @Nullable Throwable failure) {
    if (fed == null) {
      asked.forEach(
          follower ->
              follower.rest(
                  "its leader at " + endpoint.address() + " does not answer (" + failure + ")"));
      closeLink();
    } else {
      fed.stream()
          .filter(each -> followers.remove(each.partition(), each))
          .toList()
          .forEach(each -> followers.put(each.partition(), each));
    }
    asked = Set.of();
    wake();
  }

  private void closeLink() {
    Link closing = link;
    link = null;
    if (closing != null) {
      closing.close();
    }
  }

  synchronized void close() {
    followers.clear();
    cancelTimer();
    closeLink();
  }
}
