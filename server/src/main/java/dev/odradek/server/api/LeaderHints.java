package dev.odradek.server.api;

import static dev.odradek.protocol.ErrorCode.FENCED_LEADER_EPOCH;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells the client of a broker that does not lead a partition which one does, and where (KIP-951).
 */
public final class LeaderHints {
  /** Makes the form of a broker that a response has. */
  public interface Describer<T> {
    T describe(int id, Endpoint endpoint, @Nullable String rack);
  }

  private final AddressBook addresses;
  private final ClusterSnapshot cluster;
  private final Peer client;
  private final Map<Integer, Endpoint> named = new TreeMap<>();

  public LeaderHints(AddressBook addresses, ClusterSnapshot cluster, Peer client) {
    this.addresses = addresses;
    this.cluster = cluster;
    this.client = client;
  }

  /** The leadership to name along with the error, if there is one. */
  public @Nullable Leadership find(ErrorCode error, String topicName, Uuid topicId, int partition) {
    if (error != NOT_LEADER_OR_FOLLOWER && error != FENCED_LEADER_EPOCH) {
      return null;
    }
    Topic topic = topicId.equals(Uuid.ZERO) ? cluster.topic(topicName) : cluster.topic(topicId);
    Placement placement = topic == null ? null : topic.partition(partition);
    Endpoint endpoint =
        placement == null
            ? null
            : addresses.locate(cluster, placement.leadership().leader(), client);
    if (placement == null || endpoint == null) {
      return null;
    }
    named.put(placement.leadership().leader(), endpoint);
    return placement.leadership();
  }

  /** The leaders that have been found. */
  public <T> List<T> brokers(Describer<T> describer) {
    List<T> brokers = new ArrayList<>(0);
    named.forEach(
        (id, endpoint) ->
            brokers.add(
                describer.describe(
                    id, endpoint, requireNonNull(cluster.brokers().get(id)).rack())));
    return brokers;
  }
}
