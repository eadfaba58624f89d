package dev.odradek.server.lab;

import static java.util.stream.Collectors.joining;

import dev.odradek.server.Broker;
import dev.odradek.server.lab.rule.Rule;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A cluster in this process. After {@link #close}, every call is an {@link IllegalStateException}.
 */
public final class Lab implements AutoCloseable {
  private static final Duration LONGEST_STEP = Duration.ofDays(36_500);
  private static final Duration MARKERS_WAIT = Duration.ofSeconds(2);

  private final Site site;
  private final Steward steward = new Steward();
  private final Nodes nodes = new Nodes(steward);
  private final Leaders leaders;
  private final Topics topics;
  private final Groups groups;

  private Lab(Plan plan) {
    site = new Site(plan);
    var patience = new Patience(site.realClock, Patience.USUAL);
    leaders = new Leaders(nodes, patience);
    topics = new Topics(nodes, leaders, patience);
    groups = new Groups(nodes, leaders);
  }

  /** Returns once topics and coordinators can be used, or throws with nothing left behind. */
  public static Lab start(Plan plan) {
    var lab = new Lab(plan);
    try {
      lab.nodes.change(() -> lab.open(plan));
      return lab;
    } catch (RuntimeException | Error e) {
      lab.close();

      throw e;
    }
  }

  private void open(Plan plan) {
    site.open(plan);
    nodes.start(site, plan.brokers);
    topics.createMissing(plan.topics.values());
    for (Life life : nodes.awake()) {
      life.insides.groups().list().join();
      life.insides.transactions().whenAllLoaded().join();
    }
  }

  public Nodes nodes() {
    return nodes;
  }

  /** Those that are neither down nor paused. */
  public List<Broker> awakeBrokers() {
    return nodes.awake().stream().map(life -> life.broker).toList();
  }

  public Leaders leaders() {
    return leaders;
  }

  public Topics topics() {
    return topics;
  }

  public Waits waits(Duration timeout) {
    return new Waits(leaders, topics, groups, new Patience(site.realClock, timeout));
  }

  public String bootstrapServers() {
    return nodes.all().stream().map(Node::address).collect(joining(","));
  }

  public Map<String, String> clientSettings() {
    Map<String, String> settings = site.clientSettings();
    settings.put("bootstrap.servers", bootstrapServers());
    return settings;
  }

  public Rule add(Rule rule) {
    nodes.requireOpen();
    return site.rules.add(rule);
  }

  /** Returns once what has run out of time is gone. */
  public void advanceClock(Duration step) {
    if (step.isNegative() || step.compareTo(LONGEST_STEP) > 0) {
      throw new IllegalArgumentException(
          "The clock goes only forward, and by at most 100 years, not by " + step + ".");
    }
    nodes.change(
        () -> {
          Runnable passedTimers = site.clock.advance(step.toMillis());
          // Before sessions end, or a group would vanish under members that are about to join
          // again.
          nodes.awake().forEach(life -> life.insides.groups().expireOffsets());
          passedTimers.run();
        });
    // Markers first, because retention stops at an open transaction.
    new Patience(site.realClock, MARKERS_WAIT).linger(this::isAnyTransactionEnding);
    leaders.spreadCommits();
    nodes.change(() -> nodes.awake().forEach(life -> life.insides.expiry().run()));
  }

  private boolean isAnyTransactionEnding() {
    return nodes.awake().stream()
        .flatMap(life -> life.insides.transactions().all().values().stream())
        .anyMatch(each -> each.status().isEnding());
  }

  public String report() {
    return new Report(site, nodes, leaders, groups).text();
  }

  @Override
  public void close() {
    steward.dismissAfter(
        () -> {
          try (site) {
            nodes.close();
          }
        });
  }
}
