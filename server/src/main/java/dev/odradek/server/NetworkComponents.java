package dev.odradek.server;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.server.api.ApiOverrides;
import dev.odradek.server.network.ConnectionQuotas;
import dev.odradek.server.security.ListenerSecurityRegistry;
import dev.odradek.server.settings.BrokerConfig;
import dev.odradek.server.traffic.BrokerTopicMetrics;
import dev.odradek.server.traffic.RequestMetrics;
import java.util.List;

/** What a broker shows to those who connect: its addresses, doors, limits and pose. */
record NetworkComponents(
    List<Endpoint> advertised,
    ListenerSecurityRegistry securityRegistry,
    ConnectionQuotas connectionQuotas,
    RequestMetrics requestMetrics,
    BrokerTopicMetrics topicMeters,
    ApiOverrides apiOverrides) {
  void update(BrokerConfig config, ClusterSnapshot snapshot) {
    securityRegistry.reconfigure(config, snapshot.security());
    connectionQuotas.reconfigure(config);
    topicMeters.onChange(snapshot);
  }
}
