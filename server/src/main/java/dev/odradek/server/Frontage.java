package dev.odradek.server;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.server.network.Census;
import dev.odradek.server.security.Doors;
import dev.odradek.server.settings.BrokerSettings;
import java.util.List;

/** What a broker shows to those who connect: its addresses, its doors and its limits. */
record Frontage(List<Endpoint> published, Doors doors, Census census) {
  void follow(BrokerSettings settings, ClusterSnapshot snapshot) {
    doors.follow(settings, snapshot.access());
    census.follow(settings);
  }
}
