package dev.odradek.server.lab;

import static dev.odradek.platform.UserText.quote;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import dev.odradek.log.LogView;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.server.lab.rule.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The state of a lab, for whoever has to find out why a test failed. */
record Report(Site site, Nodes nodes, Leaders leaders, Groups groups) {
  static final int MAX_LINES = 50;

  String text() {
    return section("Brokers", () -> nodes.all().stream().map(Node::toString))
        + section("Topics", this::partitions)
        + section("Groups", () -> groups.ids().stream().map(id -> orElse("", () -> group(id))))
        + section("Rules", () -> site.rules.latest().stream().map(Rule::toString))
        + section("Last refused requests", () -> site.refusals.lines().stream());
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
    return nodes.snapshot().topics().keySet().stream()
        .filter(name -> !Topic.isInternal(name))
        .sorted()
        .flatMap(name -> leaders.partitionsOf(name).stream())
        .map(
            name ->
                line(name, leaders.placement(name))
                    + orElse(". ", () -> bounds(leaders.replica(name).log().view())));
  }

  static String line(TopicPartition name, Placement placement) {
    Leadership leadership = placement.leadership();
    return "%s: leader %s, replicas %s, in sync %s"
        .formatted(
            name,
            leadership.hasLeader() ? leadership.leader() : "none",
            placement.replicas(),
            leadership.isr());
  }

  static String bounds(LogView log) {
    return ", offsets %d to %d%s%s"
        .formatted(
            log.startOffset(),
            log.endOffset(),
            log.highWatermark() < log.endOffset()
                ? ", replicated up to " + log.highWatermark()
                : "",
            log.stableOffset() < log.highWatermark()
                ? ", a transaction open from " + log.stableOffset()
                : "");
  }

  private String group(String id) {
    Groups.View group = groups.view(id);
    return "%s: %s, %d members".formatted(quote(id), group.state(), group.members())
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
                                                .replica(each.getKey())
                                                .log()
                                                .view()
                                                .highWatermark()
                                            - each.getValue()))))
            .sorted()
            .limit(MAX_LINES)
            .collect(joining());
  }
}
