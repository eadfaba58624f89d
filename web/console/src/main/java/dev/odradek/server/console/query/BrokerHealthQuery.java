package dev.odradek.server.console.query;

import dev.odradek.server.json.SchemaName;
import java.util.List;

/** Asks a broker for its traffic counters, and for the problems that it knows it has. */
public record BrokerHealthQuery() implements BrokerQuery<BrokerHealthQuery.BrokerHealth> {
  /** The counters run from the broker's start, and leave out inter-broker traffic. */
  @SchemaName("Vitals")
  public record BrokerHealth(
      int connections,
      long recordsIn,
      long bytesIn,
      long bytesOut,
      long sizeBytes,
      List<String> troubles) {}

  @Override
  public Class<BrokerHealth> resultType() {
    return BrokerHealth.class;
  }
}
