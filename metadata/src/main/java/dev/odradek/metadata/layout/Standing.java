package dev.odradek.metadata.layout;

import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the store says of one broker id, at one moment. */
public record Standing(int id, Map<String, Node> nodes) {
  public static Standing read(MetadataStore store, int id) {
    return new Standing(
        id,
        store.read(
            List.of(
                NodePaths.broker(id),
                NodePaths.brokerEpoch(id),
                NodePaths.CONTROLLER,
                NodePaths.CONTROLLER_EPOCH)));
  }

  /** -1 if no broker has ever had the id. */
  public int epoch() {
    Node node = nodes.get(NodePaths.brokerEpoch(id));
    return node == null ? -1 : node.version();
  }

  /** Names the process that last took the id. */
  public String holder() {
    Node node = nodes.get(NodePaths.brokerEpoch(id));
    return node == null ? "" : node.data();
  }

  public boolean isRegistered() {
    return nodes.containsKey(NodePaths.broker(id));
  }

  public @Nullable Registration registration() {
    return BrokerNodes.registration(id, nodes);
  }

  /** Ends the epoch, and with it the registration and the controller's office if it has them. */
  public List<Write> fence(String nextHolder) {
    String epochPath = NodePaths.brokerEpoch(id);
    List<Write> writes =
        new ArrayList<>(List.of(Write.replacing(epochPath, nodes.get(epochPath), nextHolder)));
    if (isRegistered()) {
      writes.add(new Write.Delete(NodePaths.broker(id), Write.ANY_VERSION));
    }
    writes.addAll(leaveOffice());
    return writes;
  }

  /** Nothing, unless it is the controller. */
  public List<Write> leaveOffice() {
    Node election = nodes.get(NodePaths.CONTROLLER_EPOCH);
    return election != null && BrokerNodes.controllerId(nodes.get(NodePaths.CONTROLLER)) == id
        ? List.of(
            new Write.Check(NodePaths.CONTROLLER_EPOCH, election.version()),
            new Write.Delete(NodePaths.CONTROLLER, Write.ANY_VERSION))
        : List.of();
  }
}
