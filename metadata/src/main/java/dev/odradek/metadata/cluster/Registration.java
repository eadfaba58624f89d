package dev.odradek.metadata.cluster;

import dev.odradek.protocol.Uuid;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a live broker is reached, and which data folder it has. */
public record Registration(
    int id, List<Endpoint> endpoints, @Nullable String rack, Uuid directoryId) {
  public @Nullable Endpoint endpoint(String listener) {
    return endpoints.stream()
        .filter(each -> each.listener().equals(listener))
        .findAny()
        .orElse(null);
  }
}
