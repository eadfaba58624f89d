package dev.odradek.metadata.layout;

import static java.util.stream.Collectors.toMap;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.store.Json;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.protocol.Uuid;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes of the brokers' registrations and epochs, and the controller's. */
public final class BrokerNodes {
  private BrokerNodes() {}

  public static String print(Registration broker, long nowMs) {
    Endpoint first = broker.endpoints().get(0);
    Map<String, Object> node = new LinkedHashMap<>();
    node.put("version", 5);
    node.put("host", first.host());
    node.put("port", first.port());
    node.put("endpoints", broker.endpoints().stream().map(Endpoint::toString).toList());
    node.put("listener_security_protocol_map", broker.protocols());
    node.put("features", Map.of());
    node.put("jmx_port", -1);
    node.put("timestamp", String.valueOf(nowMs));
    node.put("directory_id", broker.directoryId().toString());
    if (broker.rack() != null) {
      node.put("rack", broker.rack());
    }
    if (broker.isStopping()) {
      node.put("stopping", true);
    }
    return Json.print(node);
  }

  /** Those that are down too. */
  public static List<Integer> everRegistered(MetadataStore store) {
    return idsBelow(NodePaths.BROKER_EPOCHS, store);
  }

  private static List<Integer> idsBelow(String folder, MetadataStore store) {
    return store.children(folder).stream()
        .filter(name -> name.length() < 11 && name.chars().allMatch(Character::isDigit))
        .map(name -> (int) Long.parseLong(name))
        .sorted()
        .toList();
  }

  /** The registered brokers. A node that no broker of ours wrote is left out. */
  public static SortedMap<Integer, Registration> readAll(MetadataStore store) {
    List<Integer> ids = idsBelow(NodePaths.BROKERS, store);
    Map<String, Node> nodes =
        store.read(
            ids.stream()
                .flatMap(id -> Stream.of(NodePaths.broker(id), NodePaths.brokerEpoch(id)))
                .toList());
    SortedMap<Integer, Registration> brokers = new TreeMap<>();
    for (int id : ids) {
      Registration broker = registration(id, nodes);
      if (broker != null) {
        brokers.put(id, broker);
      }
    }
    return Collections.unmodifiableSortedMap(brokers);
  }

  static @Nullable Registration registration(int id, Map<String, Node> nodes) {
    Node node = nodes.get(NodePaths.broker(id));
    Node epoch = nodes.get(NodePaths.brokerEpoch(id));
    if (node == null || epoch == null) {
      return null;
    }
    try {
      Json json = Json.parse(node.data());
      return new Registration(
          id,
          json.get("endpoints").elements().stream()
              .map(each -> Endpoint.parse(each.text()))
              .toList(),
          json.get("listener_security_protocol_map").fields().entrySet().stream()
              .collect(toMap(Map.Entry::getKey, each -> each.getValue().text())),
          json.get("rack").isPresent() ? json.get("rack").text() : null,
          Uuid.parse(json.get("directory_id").text()),
          epoch.version(),
          json.get("stopping").isPresent());
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  public static String printController(int brokerId, long nowMs) {
    return Json.print(
        Map.of("version", 1, "brokerid", brokerId, "timestamp", String.valueOf(nowMs)));
  }

  public static int controllerId(@Nullable Node node) {
    try {
      return node == null
          ? ClusterSnapshot.NO_CONTROLLER
          : Json.parse(node.data()).get("brokerid").int32();
    } catch (IllegalArgumentException e) {
      return ClusterSnapshot.NO_CONTROLLER; // The next election replaces it.
    }
  }
}
