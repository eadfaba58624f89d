package dev.odradek.server.api;

import static dev.odradek.protocol.ErrorCode.FENCED_LEADER_EPOCH;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.server.request.AdvertisedEndpoints;
import dev.odradek.server.request.ConnectionInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Collects the leader hints of one Produce or Fetch response (KIP-951). A client that has come to
 * the wrong broker learns from them who leads the partition and at which address, without a
 * Metadata request.
 */
public final class LeaderHints {
  /** Creates a node endpoint, for which each response has a class of its own. */
  public interface NodeEndpointFactory<T> {
    T create(int id, Endpoint endpoint, @Nullable String rack);
  }

  private final AdvertisedEndpoints advertisedEndpoints;
  private final ClusterSnapshot snapshot;
  private final ConnectionInfo client;
  private final Map<Integer, Endpoint> leaderEndpoints = new TreeMap<>();

  public LeaderHints(
      AdvertisedEndpoints advertisedEndpoints, ClusterSnapshot snapshot, ConnectionInfo client) {
    this.advertisedEndpoints = advertisedEndpoints;
    this.snapshot = snapshot;
    this.client = client;
  }

  /**
   * Returns the leader to name beside this error, or null if the error is not about leadership or
   * no leader is reachable.
   */
  public @Nullable LeaderAndIsr currentLeader(
      ErrorCode error, String topicName, Uuid topicId, int partition) {
    if (error != NOT_LEADER_OR_FOLLOWER && error != FENCED_LEADER_EPOCH) {
      return null;
    }
    Topic topic = topicId.equals(Uuid.ZERO) ? snapshot.topic(topicName) : snapshot.topic(topicId);
    PartitionRegistration registration = topic == null ? null : topic.partition(partition);
    Endpoint endpoint =
        registration == null
            ? null
            : advertisedEndpoints.endpointOf(
                snapshot, registration.leaderAndIsr().leader(), client);
    if (registration == null || endpoint == null) {
      return null;
    }
    leaderEndpoints.put(registration.leaderAndIsr().leader(), endpoint);
    return registration.leaderAndIsr();
  }

  /** Returns the endpoints of the leaders that {@link #currentLeader} has returned. */
  public <T> List<T> nodeEndpoints(NodeEndpointFactory<T> factory) {
    List<T> brokers = new ArrayList<>(0);
    leaderEndpoints.forEach(
        (id, endpoint) ->
            brokers.add(
                factory.create(id, endpoint, requireNonNull(snapshot.brokers().get(id)).rack())));
    return brokers;
  }
}
