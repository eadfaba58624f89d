package dev.odradek.metadata.admin;

import static dev.odradek.protocol.ErrorCode.BROKER_ID_NOT_REGISTERED;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;

import dev.odradek.metadata.layout.BrokerZNodeState;
import dev.odradek.metadata.layout.BrokerZNodes;
import dev.odradek.metadata.layout.FeatureZNodes;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.MetadataStoreException;
import dev.odradek.metadata.store.ZNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Keeps the record of which brokers and voters belong to the cluster. Its calls block. */
public record NodeAdmin(MetadataStore store) {
  /** The node id of a voter that has not stored its own. */
  public static final int UNKNOWN_ID = -1;

  /**
   * Forgets a broker that is down, so that it gets no new replicas. Returns the reason if that is
   * rejected.
   *
   * <p>The znode of the broker's epoch stays, because the epoch must never start again at 0. A
   * notice beside it names the broker's last incarnation, and so lapses when the broker restarts.
   */
  public Optional<ApiException> unregisterBroker(int id) {
    try {
      if (!BrokerZNodes.knownIds(store).contains(id)) {
        return Optional.of(
            new ApiException(BROKER_ID_NOT_REGISTERED, "Broker " + id + " is not registered."));
      }
      BrokerZNodeState state = BrokerZNodeState.read(store, id);
      if (state.isRegistered()) {
        return Optional.of(
            new ApiException(
                INVALID_REQUEST,
                "Broker " + id + " is running, and would register again. Stop it first."));
      }
      Optional<ApiException> rejection =
          new ConditionalZNodeUpdate(store, ZNodePaths.unregisteredBroker(id))
              .apply(notice -> state.incarnationId());
      FeatureZNodes.raise(store);
      return rejection;
    } catch (MetadataStoreException e) {
      return Optional.of(ApiException.of(e));
    }
  }

  /**
   * Stores a voter's node id, which the other nodes cannot learn from {@code
   * controller.quorum.bootstrap.servers}.
   */
  public void storeVoterId(int index, int nodeId) {
    Optional<ApiException> failure =
        new ConditionalZNodeUpdate(store, ZNodePaths.voter(index))
            .apply(stored -> String.valueOf(nodeId));
    if (failure.isPresent()) {
      throw new MetadataStoreException("The voter's id cannot be stored", failure.get());
    }
  }

  /** Returns the stored node ids of that many voters, in the order of the voters. */
  public List<Integer> voterIds(int count) {
    List<String> paths = IntStream.range(0, count).mapToObj(ZNodePaths::voter).toList();
    Map<String, ZNode> znodes = store.read(paths);
    return paths.stream()
        .map(znodes::get)
        .map(
            znode ->
                znode != null && znode.data().matches("\\d{1,9}")
                    ? Integer.parseInt(znode.data())
                    : UNKNOWN_ID)
        .toList();
  }
}
