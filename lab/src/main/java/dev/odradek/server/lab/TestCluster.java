package dev.odradek.server.lab;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.odradek.server.broker.Broker;
import dev.odradek.server.lab.rule.FaultRule;
import dev.odradek.server.seed.LocalBrokers;
import dev.odradek.server.seed.Seeding;
import dev.odradek.server.seed.StartupData;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A cluster of brokers in this process, which a test can break and inspect. The testkit and {@code
 * --test-controls} are both built on it. After {@link #close}, every call throws {@link
 * IllegalStateException}.
 */
public final class TestCluster implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TestCluster.class);
  private static final Duration MAX_CLOCK_STEP = Duration.ofDays(36_500);
  private static final Duration MARKER_TIMEOUT = Duration.ofSeconds(2);

  private final TestClusterEnvironment environment;
  private final ClusterExecutor clusterExecutor = new ClusterExecutor();
  private final TestBrokers brokers = new TestBrokers(clusterExecutor);
  private final TestLeaders leaders;
  private final TestTopics topics;
  private final TestGroups groups;
  private @Nullable Seeding seeding;
  private @Nullable ClusterReset clusterReset;
  private volatile @Nullable ChaosRun chaos;

  private TestCluster(TestClusterConfig config) {
    environment = new TestClusterEnvironment(config);
    var poller = new Poller(environment.realClock, Poller.DEFAULT_TIMEOUT);
    leaders = new TestLeaders(brokers, poller);
    topics = new TestTopics(brokers, leaders, poller);
    groups = new TestGroups(brokers, leaders);
  }

  /**
   * Starts a cluster, and returns once its topics and coordinators can be used. If it throws, it
   * leaves nothing behind.
   */
  public static TestCluster start(TestClusterConfig config) {
    var cluster = new TestCluster(config);
    try {
      cluster.brokers.change(() -> cluster.open(config));
      return cluster;
    } catch (RuntimeException | Error e) {
      cluster.close();

      throw e;
    }
  }

  private void open(TestClusterConfig config) {
    StartupData data = config.startupData();
    seeding = data.isEmpty() ? null : new Seeding(data);
    environment.open(config);
    // A client that is already waiting at a fixed port must not get ahead of the seeds.
    environment.clientGate.close();
    brokers.start(environment, config.brokers);
    createTopics();

    clusterReset = new ClusterReset(environment, brokers, leaders, topics);
    environment.clientGate.open();
  }

  /**
   * Creates the declared, seeded and internal topics that are missing, and returns once every
   * replica in their ISRs has the seeds and the coordinators have loaded.
   */
  private void createTopics() {
    // The declared topics come first, so that their replicas are placed as on an empty cluster.
    brokers.change(
        () -> {
          if (seeding != null) {
            seeding.applyTo(
                new LocalBrokers(
                    responsiveBrokers().stream().map(Broker::asSeedingMember).toList(), true),
                environment.realClock);
          }
        });
    topics.createInternal();
    brokers.responsive().forEach(BrokerIncarnation::awaitCoordinators);
  }

  /** Puts the cluster back to how it started. */
  public void reset() {
    brokers.change(
        () -> {
          stopChaos();
          chaos = null;
          requireNonNull(clusterReset).run(this::createTopics);
        });
  }

  /** Starts to stage the faults that the seed stands for, in place of any chaos that is running. */
  public ChaosRun startChaos(long seed) {
    return brokers.query(
        () -> {
          stopChaos();
          var run = new ChaosRun(seed, environment, brokers, leaders);
          LOG.info("Chaos starts, with the seed {}", seed);
          chaos = run;
          run.scheduleNext();
          return run;
        });
  }

  public void stopChaos() {
    brokers.read(
        () -> {
          ChaosRun run = chaos;
          if (run != null) {
            run.stop();
          }
        });
  }

  /**
   * Returns the chaos that was started last, running or not, or null if there was none since a
   * reset.
   */
  public @Nullable ChaosRun chaos() {
    return chaos;
  }

  public TestBrokers brokers() {
    return brokers;
  }

  /** Returns the brokers that are neither down nor paused. */
  public List<Broker> responsiveBrokers() {
    return brokers.responsive().stream().map(incarnation -> incarnation.broker).toList();
  }

  public TestLeaders leaders() {
    return leaders;
  }

  public TestTopics topics() {
    return topics;
  }

  public ClusterWaits waits(Duration timeout) {
    return new ClusterWaits(
        leaders,
        topics,
        groups,
        new Poller(environment.realClock, timeout, () -> ClusterReport.chaosSection(chaos)));
  }

  public String bootstrapServers() {
    return brokers.all().stream().map(TestBroker::address).collect(joining(","));
  }

  public Map<String, String> clientConfig() {
    Map<String, String> config = environment.clientConfig();
    config.put("bootstrap.servers", bootstrapServers());
    return config;
  }

  public FaultRule addRule(FaultRule rule) {
    brokers.requireOpen();
    return environment.rules.add(rule);
  }

  /** Moves the clock forward, and returns once everything that expires in that time is gone. */
  public void advanceClock(Duration step) {
    if (step.isNegative() || step.compareTo(MAX_CLOCK_STEP) > 0) {
      throw new IllegalArgumentException(
          "The clock goes only forward, and by at most 100 years, not by " + step + ".");
    }
    brokers.change(
        () -> {
          Runnable dueTimers = environment.clock.advance(step.toMillis());
          // Offsets expire before the session timers fire. Otherwise a group of live members, which
          // are about to rejoin, would look empty and lose its offsets.
          brokers
              .responsive()
              .forEach(incarnation -> incarnation.components.groups().expireOffsets());
          dueTimers.run();
        });
    // Transactions that timed out are still writing their markers. Until they finish, their
    // producers and transactional ids cannot expire. Retention does not stop at an open
    // transaction, but it does stop at the high watermark, which followers have to learn first.
    new Poller(environment.realClock, MARKER_TIMEOUT).waitWhile(this::isAnyTransactionEnding);
    leaders.propagateHighWatermarks();
    brokers.change(
        () ->
            brokers.responsive().forEach(incarnation -> incarnation.components.expireNow().run()));
  }

  private boolean isAnyTransactionEnding() {
    return brokers.responsive().stream()
        .flatMap(incarnation -> incarnation.components.transactions().all().values().stream())
        .anyMatch(each -> each.state().isPrepared());
  }

  public String report() {
    return brokers.query(
        () -> new ClusterReport(environment, brokers, leaders, groups, chaos).text());
  }

  @Override
  public void close() {
    clusterExecutor.shutdownAfter(
        () -> {
          try (environment;
              Seeding closed = seeding) {
            brokers.close();
          }
        });
  }
}
