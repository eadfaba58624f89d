package dev.odradek.server.lab;

import static dev.odradek.platform.Sanitizer.quote;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import dev.odradek.coordinator.delivery.ShareStateResult;
import dev.odradek.log.LogView;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.server.lab.rule.FaultRule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes the state of a test cluster as text, to help find out why a test failed. */
record ClusterReport(
    TestClusterEnvironment environment,
    TestBrokers brokers,
    TestLeaders leaders,
    TestGroups groups,
    @Nullable ChaosRun chaos) {
  static final int MAX_LINES = 50;

  String text() {
    return section("Brokers", () -> brokers.all().stream().map(TestBroker::toString))
        + section("Topics", this::partitions)
        + section("Groups", () -> groups.ids().stream().map(id -> orElse("", () -> group(id))))
        + section("Rules", () -> environment.rules.latest().stream().map(FaultRule::toString))
        + section("Last refused requests", () -> environment.failedRequests.lines().stream())
        + section("Clock", () -> Stream.of(clock()))
        + chaosSection(chaos);
  }

  static String chaosSection(@Nullable ChaosRun chaos) {
    return chaos == null ? "" : "Chaos\n" + chaos.toString().indent(2);
  }

  private String clock() {
    var ahead = Duration.ofMillis(environment.clock.aheadOfClientsMs());
    return ahead.isZero()
        ? "the real time"
        : Stream.of(
                ahead.toDays() + "d",
                ahead.toHoursPart() + "h",
                ahead.toMinutesPart() + "min",
                ahead.toSecondsPart() + "s",
                ahead.toMillisPart() + "ms")
            .filter(part -> !part.startsWith("0"))
            .collect(joining(" ", "", " ahead"));
  }

  private static String section(String title, Supplier<Stream<String>> lines) {
    String body =
        orElse(
            "",
            () -> {
              List<String> found =
                  lines.get().limit(MAX_LINES + 1).collect(toCollection(ArrayList::new));
              if (found.size() > MAX_LINES) {
                found.set(MAX_LINES, "and more");
              }
              return found.isEmpty() ? "none" : String.join("\n", found);
            });
    return title + "\n" + body.indent(2);
  }

  private static String orElse(String prefix, Supplier<String> text) {
    try {
      return text.get();
    } catch (UnavailableException e) {
      return prefix + e.getMessage();
    }
  }

  private Stream<String> partitions() {
    return brokers.snapshot().topics().keySet().stream()
        .filter(name -> !Topic.isInternal(name))
        .sorted()
        .flatMap(name -> leaders.partitionsOf(name).stream())
        .map(
            name ->
                line(name, leaders.registration(name))
                    + orElse(". ", () -> offsets(leaders.leaderReplica(name).log().view())));
  }

  static String line(TopicPartition name, PartitionRegistration registration) {
    LeaderAndIsr leaderAndIsr = registration.leaderAndIsr();
    return "%s: leader %s, replicas %s, in sync %s"
        .formatted(
            name,
            leaderAndIsr.hasLeader() ? leaderAndIsr.leader() : "none",
            registration.replicas(),
            leaderAndIsr.isr());
  }

  static String offsets(LogView log) {
    return ", offsets %d to %d%s%s"
        .formatted(
            log.logStartOffset(),
            log.logEndOffset(),
            log.highWatermark() < log.logEndOffset()
                ? ", replicated up to " + log.highWatermark()
                : "",
            log.lastStableOffset() < log.highWatermark()
                ? ", a transaction open from " + log.lastStableOffset()
                : "");
  }

  static String progress(ShareStateResult stored, LogView log) {
    return stored.startOffset() < 0
        ? "no start offset yet"
        : "start offset %d, lag %d"
            .formatted(
                Math.max(stored.startOffset(), log.logStartOffset()),
                stored.lag(log.logStartOffset(), log.highWatermark()));
  }

  private String group(String id) {
    TestGroups.GroupStatus group = groups.status(id);
    String headline = "%s: %s, %d members".formatted(quote(id), group.state(), group.members());
    if (group.isShareGroup()) {
      return headline
          + ", a share group"
          + groups.sharePartitions(id).stream()
              .limit(MAX_LINES)
              .map(
                  name ->
                      "\n  "
                          + name
                          + ": "
                          + orElse(
                              "",
                              () ->
                                  progress(
                                      groups.shareState(id, name),
                                      leaders.leaderReplica(name).log().view())))
              .collect(joining());
    }
    return headline
        + (group.type().equals("streams") ? ", a streams group" : "")
        + group.offsets().entrySet().stream()
            .map(
                each ->
                    "\n  %s: committed %d, %s"
                        .formatted(
                            each.getKey(),
                            each.getValue(),
                            orElse(
                                "",
                                () ->
                                    "lag "
                                        + (leaders
                                                .leaderReplica(each.getKey())
                                                .log()
                                                .view()
                                                .highWatermark()
                                            - each.getValue()))))
            .sorted()
            .limit(MAX_LINES)
            .collect(joining());
  }
}
