package dev.odradek.metadata.layout;

import static java.util.stream.Collectors.toMap;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.store.Json;
import dev.odradek.metadata.store.Node;
import dev.odradek.protocol.Uuid;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The JSON of a broker's registration, and of the controller's. */
public final class BrokerNodes {
  private BrokerNodes() {}

  public static String print(Registration broker, long nowMs) {
    Endpoint first = broker.endpoints().get(0);
    Map<String, Object> node = new LinkedHashMap<>();
    node.put("version", 5);
    node.put("host", first.host());
    node.put("port", first.port());
    node.put("endpoints", broker.endpoints().stream().map(Endpoint::toString).toList());
    node.put(
        "listener_security_protocol_map",
        broker.endpoints().stream().collect(toMap(Endpoint::listener, endpoint -> "PLAINTEXT")));
    node.put("features", Map.of());
    node.put("jmx_port", -1);
    node.put("timestamp", String.valueOf(nowMs));
    node.put("directory_id", broker.directoryId().toString());
    if (broker.rack() != null) {
      node.put("rack", broker.rack());
    }
    return Json.print(node);
  }

  public static Registration registration(int id, Node node) {
    Json json = Json.parse(node.data());
    return new Registration(
        id,
        json.get("endpoints").elements().stream().map(each -> Endpoint.parse(each.text())).toList(),
        json.get("rack").isPresent() ? json.get("rack").text() : null,
        Uuid.parse(json.get("directory_id").text()));
  }

  public static String printController(int brokerId, long nowMs) {
    return Json.print(
        Map.of("version", 1, "brokerid", brokerId, "timestamp", String.valueOf(nowMs)));
  }

  public static int controllerId(@Nullable Node node) {
    return node == null
        ? ClusterSnapshot.NO_CONTROLLER
        : Json.parse(node.data()).get("brokerid").int32();
  }
}
