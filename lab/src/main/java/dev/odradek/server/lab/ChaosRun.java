package dev.odradek.server.lab;

import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.server.lab.chaos.ChaosFault;
import dev.odradek.server.lab.chaos.ChaosFault.Evict;
import dev.odradek.server.lab.chaos.ChaosFault.Leaders;
import dev.odradek.server.lab.chaos.ChaosFault.Move;
import dev.odradek.server.lab.chaos.ChaosFault.NextRequest;
import dev.odradek.server.lab.chaos.ChaosFault.Restart;
import dev.odradek.server.lab.chaos.ChaosSchedule;
import dev.odradek.server.lab.rule.FaultEffect;
import dev.odradek.server.lab.rule.FaultRule;
import dev.odradek.server.lab.rule.RequestSelector;
import java.time.Duration;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.BooleanSupplier;

/**
 * Stages the faults of one {@link ChaosSchedule}, until it is stopped. Each step runs to its end on
 * the cluster's thread, so a test's own calls never find a broker that chaos has left down.
 */
public final class ChaosRun {
  private static final int MAX_REPORTED_STEPS = 500;
  private static final Duration CATCH_UP_TIMEOUT = Duration.ofSeconds(2);

  /**
   * A fault in a consumer's request also meets the request that does the same in another type of
   * group.
   */
  private static final Map<ApiKey, List<ApiKey>> COUNTERPARTS =
      Map.of(
          ApiKey.FETCH,
          List.of(ApiKey.SHARE_FETCH),
          ApiKey.OFFSET_COMMIT,
          List.of(ApiKey.SHARE_ACKNOWLEDGE),
          ApiKey.CONSUMER_GROUP_HEARTBEAT,
          List.of(ApiKey.SHARE_GROUP_HEARTBEAT, ApiKey.STREAMS_GROUP_HEARTBEAT));

  private final long seed;
  private final ChaosSchedule schedule;
  private final TestClusterEnvironment environment;
  private final TestBrokers brokers;
  private final TestLeaders leaders;
  private final Map<ApiKey, FaultRule> waitingRules = new EnumMap<>(ApiKey.class);
  private final Deque<String> steps = new ConcurrentLinkedDeque<>();
  private long stepCount;
  private volatile boolean isRunning = true;
  private Clock.Timer nextStep = () -> {};

  ChaosRun(
      long seed, TestClusterEnvironment environment, TestBrokers brokers, TestLeaders leaders) {
    this.seed = seed;
    this.environment = environment;
    this.brokers = brokers;
    this.leaders = leaders;
    schedule = new ChaosSchedule(seed, brokers.all().stream().map(TestBroker::id).toList());
  }

  public long seed() {
    return seed;
  }

  public boolean isRunning() {
    return isRunning;
  }

  /** Returns the latest steps that have been taken, numbered from 1. */
  public List<String> steps() {
    return List.copyOf(steps);
  }

  /** Runs on the cluster's thread. */
  void scheduleNext() {
    ChaosSchedule.Step step = schedule.next();
    nextStep =
        environment.realClock.schedule(step.pauseMs(), () -> brokers.changeLater(() -> take(step)));
  }

  /** Runs on the cluster's thread. */
  void stop() {
    isRunning = false;
    nextStep.cancel();
    waitingRules.values().forEach(FaultRule::remove);
  }

  private void take(ChaosSchedule.Step step) {
    if (!isRunning) {
      return;
    }
    // Stopping one more broker, or moving leaders to one that the test has broken, could lose
    // records.
    boolean isSkipped =
        (step.fault() instanceof Restart || step.fault() instanceof Move)
            && !(brokers.all().stream().allMatch(TestBroker::isHealthy) && awaitFullIsrs());
    steps.add(
        "%d. %s%s"
            .formatted(
                ++stepCount,
                step,
                isSkipped ? " (skipped, as a broker is broken or out of sync)" : ""));
    if (stepCount > MAX_REPORTED_STEPS) {
      steps.remove();
    }
    if (!isSkipped) {
      stage(step.fault());
    }
    scheduleNext();
  }

  /**
   * A broker that has just restarted may still lack records, and an unclean election could choose
   * it.
   */
  private boolean awaitFullIsrs() {
    BooleanSupplier isAnyIncomplete =
        () ->
            brokers.snapshot().topics().values().stream()
                .flatMap(topic -> topic.partitions().stream())
                .anyMatch(each -> each.leaderAndIsr().isr().size() < each.replicas().size());
    new Poller(environment.realClock, CATCH_UP_TIMEOUT).waitWhile(isAnyIncomplete);
    return !isAnyIncomplete.getAsBoolean();
  }

  private void stage(ChaosFault fault) {
    if (fault instanceof Move move) {
      leaders.moveAll(topic -> Leaders.of(topic) == move.leaders(), move.from(), move.to());
    } else if (fault instanceof Restart restart) {
      restart(brokers.get(restart.broker()), restart);
    } else if (fault instanceof NextRequest next) {
      addRule(next.api(), next.effect());
      COUNTERPARTS.getOrDefault(next.api(), List.of()).forEach(api -> addRule(api, next.effect()));
    } else {
      brokers
          .responsive()
          .forEach(
              incarnation ->
                  incarnation
                      .components
                      .groups()
                      .runOnAll(
                          (group, operation) -> {
                            if (fault instanceof Evict evict) {
                              group.members().expireSession(evict.rank() - 1, operation);
                              group.protocols().checkTimeouts(operation);
                            } else {
                              group.members().forceRebalance(operation);
                            }
                          }));
    }
  }

  private void addRule(ApiKey api, FaultEffect effect) {
    // A rule that still waits for its request makes way, or an idle application would meet many
    // at once.
    FaultRule earlier =
        waitingRules.put(
            api,
            environment.rules.addUnlisted(
                new FaultRule(RequestSelector.of(api.title()), effect, 1)));
    if (earlier != null) {
      earlier.remove();
    }
  }

  private void restart(TestBroker broker, Restart restart) {
    if (restart.isKilled()) {
      broker.kill(false);
    } else {
      broker.stop();
    }
    new Poller(environment.realClock, Duration.ofMillis(restart.downMs())).waitWhile(() -> true);
    broker.restart();
  }

  @Override
  public String toString() {
    return "seed %d%s\n%s"
        .formatted(seed, isRunning ? "" : ", stopped", String.join("\n", steps))
        .strip();
  }
}
