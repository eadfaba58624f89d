package dev.odradek.metadata.layout;

import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The znodes about one broker id, read atomically: its registration, its epoch, and whether it is
 * the controller.
 */
public record BrokerZNodeState(int id, Map<String, ZNode> znodes) {
  public static BrokerZNodeState read(MetadataStore store, int id) {
    return new BrokerZNodeState(
        id,
        store.read(
            List.of(
                ZNodePaths.broker(id),
                ZNodePaths.brokerEpoch(id),
                ZNodePaths.CONTROLLER,
                ZNodePaths.CONTROLLER_EPOCH)));
  }

  /** Returns the broker epoch, or -1 if no broker has ever had the id. */
  public int epoch() {
    ZNode znode = znodes.get(ZNodePaths.brokerEpoch(id));
    return znode == null ? -1 : znode.version();
  }

  /** Returns the id of the process that last took the broker id. */
  public String incarnationId() {
    ZNode znode = znodes.get(ZNodePaths.brokerEpoch(id));
    return znode == null ? "" : znode.data();
  }

  public boolean isRegistered() {
    return znodes.containsKey(ZNodePaths.broker(id));
  }

  public @Nullable BrokerRegistration registration() {
    return BrokerZNodes.registration(id, znodes);
  }

  /**
   * Returns the operations that raise the broker epoch, delete the registration, and depose the
   * broker if it is the controller.
   */
  public List<ZNodeOp> fence(String nextIncarnationId) {
    String epochPath = ZNodePaths.brokerEpoch(id);
    List<ZNodeOp> writes =
        new ArrayList<>(
            List.of(ZNodeOp.replacing(epochPath, znodes.get(epochPath), nextIncarnationId)));
    if (isRegistered()) {
      writes.add(new ZNodeOp.Delete(ZNodePaths.broker(id), ZNodeOp.ANY_VERSION));
    }
    writes.addAll(resignController());
    return writes;
  }

  /**
   * Returns the operations that depose the broker as controller, or none if it is not the
   * controller.
   */
  public List<ZNodeOp> resignController() {
    ZNode controllerEpoch = znodes.get(ZNodePaths.CONTROLLER_EPOCH);
    return controllerEpoch != null
            && BrokerZNodes.controllerId(znodes.get(ZNodePaths.CONTROLLER)) == id
        ? List.of(
            new ZNodeOp.Check(ZNodePaths.CONTROLLER_EPOCH, controllerEpoch.version()),
            new ZNodeOp.Delete(ZNodePaths.CONTROLLER, ZNodeOp.ANY_VERSION))
        : List.of();
  }
}
