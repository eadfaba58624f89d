package dev.odradek.metadata.cluster;

import dev.odradek.protocol.Uuid;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a live broker is reached, and which data folder it has.
 *
 * @param securityProtocols each listener's security protocol, by its name
 * @param epoch it rises whenever the broker registers, is fenced or starts to stop
 */
public record BrokerRegistration(
    int id,
    List<Endpoint> endpoints,
    Map<String, String> securityProtocols,
    @Nullable String rack,
    Uuid directoryId,
    int epoch,
    boolean isShuttingDown) {
  public @Nullable Endpoint endpoint(String listener) {
    return endpoints.stream()
        .filter(each -> each.listener().equals(listener))
        .findAny()
        .orElse(null);
  }

  public BrokerRegistration shuttingDown() {
    return new BrokerRegistration(id, endpoints, securityProtocols, rack, directoryId, epoch, true);
  }
}
