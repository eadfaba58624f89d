package dev.odradek.assurance.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ApacheBroker;
import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.engine.EmbeddedClusterBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Sends the same random requests to Odradek and to Apache Kafka, and compares the responses field
 * by field.
 *
 * <p>A run is a series of {@link Episode}s. {@link RequestGenerator} makes valid requests, {@link
 * RequestMutator} gives some of them an edge value, {@link MessageNormalizer} masks what has to
 * differ, and {@link ResponseComparison} finds what is left. A difference fails the run unless it
 * is a {@link KnownDifference}.
 */
@Timeout(value = 2, unit = TimeUnit.HOURS)
class DifferentialTest {
  private static final int REQUESTS = Integer.getInteger("requests", 100_000);
  private static final long SEED = Long.getLong("seed", 1) << 32;

  /**
   * The episodes that {@code -Depisodes} names, to run only those. A transcript's file name begins
   * with its episode's number.
   */
  private static final List<Integer> CHOSEN =
      Pattern.compile("\\d+")
          .matcher(System.getProperty("episodes", ""))
          .results()
          .map(each -> Integer.valueOf(each.group()))
          .toList();

  /** A pattern for the names of the {@link ApiMix}es whose episodes run, from {@code -Dmixes}. */
  private static final String MIXES = System.getProperty("mixes", ".*");

  private static final Map<String, String> CONFIG =
      Map.ofEntries(
          Map.entry(
              "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer"),
          Map.entry("super.users", "User:ANONYMOUS"),
          Map.entry("group.initial.rebalance.delay.ms", "0"),
          Map.entry("offsets.retention.check.interval.ms", "86400000"),
          Map.entry("offsets.topic.num.partitions", "1"),
          Map.entry("transaction.state.log.num.partitions", "1"),
          Map.entry("transaction.state.log.replication.factor", "1"),
          Map.entry("transaction.state.log.min.isr", "1"),
          Map.entry("share.coordinator.state.topic.num.partitions", "1"),
          Map.entry("share.coordinator.state.topic.replication.factor", "1"),
          Map.entry("share.coordinator.state.topic.min.isr", "1"),
          Map.entry("share.coordinator.append.linger.ms", "0"),
          Map.entry("transaction.abort.timed.out.transaction.cleanup.interval.ms", "10000"),
          Map.entry("max.incremental.fetch.session.cache.slots", "100000"),
          Map.entry("log.retention.check.interval.ms", "86400000"));

  /**
   * These keep Apache Kafka from doing on a timer, or in the background, what a response depends
   * on.
   */
  private static final Map<String, String> KAFKA_CONFIG =
      Map.of(
          "log.initial.task.delay.ms",
          "86400000",
          "controller.quorum.append.linger.ms",
          "0",
          "group.coordinator.append.linger.ms",
          "0",
          "file.delete.delay.ms",
          "1000");

  /**
   * Kafka 4 has this default and Kafka 3 has not, so both brokers get it where Kafka 3 is one of
   * them.
   */
  private static final Map<String, String> KAFKA_4_DEFAULTS =
      Map.of("log.message.timestamp.after.max.ms", "3600000");

  /**
   * These make Apache Kafka assign at once. Odradek gets them too, because DescribeConfigs shows
   * them for a group.
   */
  private static final Map<String, String> ASSIGNOR_CONFIG =
      Map.of(
          "group.consumer.assignment.interval.ms",
          "0",
          "group.consumer.assignor.offload.enable",
          "false",
          "group.share.assignment.interval.ms",
          "0",
          "group.share.assignor.offload.enable",
          "false",
          "group.streams.assignment.interval.ms",
          "0",
          "group.streams.assignor.offload.enable",
          "false",
          "group.streams.initial.rebalance.delay.ms",
          "0");

  @TempDir Path dir;

  private ApacheBroker startKafka(String release) throws IOException {
    Map<String, String> config = new HashMap<>(CONFIG);
    config.putAll(KAFKA_CONFIG);
    // Kafka 3 then has the group coordinator of Kafka 4. Its older one deletes an empty group with
    // its last offset, which would change the responses to the requests that follow.
    config.put("group.coordinator.new.enable", "true");
    config.putAll(ASSIGNOR_CONFIG);
    if (release.equals(ApacheBroker.KAFKA_3)) {
      config.putAll(KAFKA_4_DEFAULTS);
    }
    return ApacheBroker.start(release, Files.createDirectory(dir.resolve(release)), config);
  }

  private static EmbeddedCluster startOdradek(Map<String, String> furtherConfig) {
    EmbeddedCluster.Builder builder = new EmbeddedClusterBuilder();
    CONFIG.forEach(builder::setting);
    ASSIGNOR_CONFIG.forEach(builder::setting);
    furtherConfig.forEach(builder::setting);
    return builder.start();
  }

  @Test
  void everyVersionThatKafka4ServesIsAnsweredAlike() throws Exception {
    try (var kafka = startKafka(ApacheBroker.NEWEST);
        var odradek = startOdradek(Map.of());
        var theirs = new BrokerUnderTest(kafka.address());
        var ours = new BrokerUnderTest(odradek.bootstrapServers())) {
      compare(theirs, ours, VersionScope.of(ours, theirs), REQUESTS);
    }
  }

  @Test
  void everyVersionThatKafka4DroppedIsAnsweredAsByKafka3() throws Exception {
    try (var odradek = startOdradek(KAFKA_4_DEFAULTS);
        var ours = new BrokerUnderTest(odradek.bootstrapServers())) {
      VersionScope newest;
      try (var kafka = startKafka(ApacheBroker.NEWEST);
          var theirs = new BrokerUnderTest(kafka.address())) {
        newest = VersionScope.of(ours, theirs);
      }
      try (var kafka = startKafka(ApacheBroker.KAFKA_3);
          var theirs = new BrokerUnderTest(kafka.address())) {
        compare(theirs, ours, newest.droppedVersions(ours, theirs), REQUESTS / 10);
      }
    }
  }

  private static void compare(
      BrokerUnderTest theirs, BrokerUnderTest ours, VersionScope scope, int requests)
      throws Exception {
    var report = new DifferenceReport();
    for (int episode : CHOSEN) {
      new Episode(theirs, ours, scope, report, SEED, episode).run();
    }
    for (int episode = 0; CHOSEN.isEmpty() && report.requests() < requests; episode++) {
      if (ApiMix.ofEpisode(episode).name().matches(MIXES)) {
        new Episode(theirs, ours, scope, report, SEED, episode).run();
      }
      assertThat(episode)
          .as("episodes, which seem to end before they begin")
          .isLessThan(100 + report.requests());
    }
    System.out.println(report);
    assertThat(String.join("\n", report.unlisted()))
        .as("unlisted differences, with their transcripts in target/differential")
        .isEmpty();
    if (CHOSEN.isEmpty() && MIXES.equals(".*")) {
      assertThat(report.neverSent(scope)).isEmpty();
    }
  }
}
