package dev.odradek.server;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.server.api.Pose;
import dev.odradek.server.network.Census;
import dev.odradek.server.security.Doors;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.traffic.TopicMeters;
import dev.odradek.server.traffic.Traffic;
import java.util.List;

/** What a broker shows to those who connect: its addresses, doors, limits and pose. */
record Frontage(
    List<Endpoint> published,
    Doors doors,
    Census census,
    Traffic traffic,
    TopicMeters topicMeters,
    Pose pose) {
  void follow(BrokerSettings settings, ClusterSnapshot snapshot) {
    doors.follow(settings, snapshot.access());
    census.follow(settings);
    topicMeters.onChange(snapshot);
  }
}
