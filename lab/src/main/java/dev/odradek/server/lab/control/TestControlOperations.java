package dev.odradek.server.lab.control;

import static dev.odradek.metadata.security.AclOperation.ALTER;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;
import static dev.odradek.protocol.ErrorCode.OPERATION_NOT_ATTEMPTED;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.odradek.metadata.security.ResourceType;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.server.console.ConsoleBackend;
import dev.odradek.server.http.ApiOperation;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.json.SchemaName;
import dev.odradek.server.lab.ChaosRun;
import dev.odradek.server.lab.ClusterWaits;
import dev.odradek.server.lab.TestBroker;
import dev.odradek.server.lab.TestCluster;
import dev.odradek.server.lab.TestLeaders;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Offers the testkit's faults, waits, clock, chaos and reset as operations of the JSON API. Each
 * needs the Alter permission on the cluster.
 */
record TestControlOperations(TestCluster cluster, Supplier<ConsoleBackend> console) {
  private static final long DEFAULT_WAIT_MS = 30_000;
  private static final long MAX_WAIT_MS = 300_000;

  enum Fault {
    KILL,
    KILL_AND_LOSE_UNSYNCED,
    STOP,
    RESTART,
    PAUSE,
    STALL,
    RESUME,
    FILL_DISK,
    FREE_DISK
  }

  enum WaitCondition {
    STABLE,
    CAUGHT_UP,
    RECORDS,
    IN_SYNC
  }

  record BrokerFault(int broker, Fault fault) {}

  record LinkChange(int broker, int other, boolean isCut) {}

  record LeaderMove(
      int broker,
      @Nullable String topic,
      @Nullable Integer partition,
      @Nullable String group,
      @Nullable String transactionalId) {}

  record Wait(
      WaitCondition until,
      @Nullable String group,
      @Nullable String topic,
      @Nullable Integer count,
      @Nullable Long timeoutMs) {}

  record ClockAdvance(long advanceMs) {}

  record TopicToCompact(String topic) {}

  record ChaosSeed(@Nullable Long seed) {}

  @SchemaName("Chaos")
  record ChaosState(@Nullable Long seed, boolean isRunning, List<String> steps) {
    static ChaosState of(@Nullable ChaosRun run) {
      return run == null
          ? new ChaosState(null, false, List.of())
          : new ChaosState(run.seed(), run.isRunning(), run.steps());
    }
  }

  @SchemaName("Report")
  record ReportText(String text) {}

  @SchemaName("Done")
  record Done() {}

  List<ApiOperation<?, ?>> operations() {
    var rules = new RuleOperations(cluster);
    return List.of(
        operation(
            "GET /test/report",
            "The brokers, topics, groups, rules and refusals, as text.",
            ApiOperation.NoInput.class,
            ReportText.class,
            input -> new ReportText(cluster.report())),
        command(
            "POST /test/brokers/{broker}/{fault}",
            "Does something to a broker. It returns once the others have reacted.",
            BrokerFault.class,
            this::injectFault),
        command(
            "POST /test/links",
            "Cuts the link between two brokers, or heals it.",
            LinkChange.class,
            link ->
                cluster
                    .brokers()
                    .get(link.broker)
                    .setLinkCut(cluster.brokers().get(link.other), link.isCut)),
        command(
            "POST /test/leaders",
            "Moves to a broker a partition's leader, or the coordinator of a group or of a transactional id.",
            LeaderMove.class,
            this::moveLeader),
        operation(
            "POST /test/rules",
            "Has the chosen requests fail with an error, come late, or lose their connection or their reply.",
            RuleOperations.RuleSpec.class,
            RuleOperations.RuleState.class,
            rules::add),
        operation(
            "GET /test/rules",
            "The rules with their hits, oldest first, also those that have ended.",
            ApiOperation.NoInput.class,
            RuleOperations.RuleList.class,
            input -> rules.list()),
        operation(
            "DELETE /test/rules",
            "Ends and forgets every rule.",
            ApiOperation.NoInput.class,
            RuleOperations.RuleList.class,
            input -> rules.clear()),
        operation(
            "GET /test/rules/{rule}",
            "A rule's hits.",
            RuleOperations.Id.class,
            RuleOperations.RuleState.class,
            rules::describe),
        operation(
            "DELETE /test/rules/{rule}",
            "Ends a rule.",
            RuleOperations.Id.class,
            RuleOperations.RuleState.class,
            rules::remove),
        command(
            "POST /test/waits",
            "Waits until a group is stable with count members, has caught up with a topic, or a topic has count records or is in sync.",
            Wait.class,
            this::await),
        command(
            "POST /test/clock",
            "Moves the clock on. It returns once what has run out of time is gone.",
            ClockAdvance.class,
            input -> cluster.advanceClock(Duration.ofMillis(input.advanceMs))),
        command(
            "POST /test/reset",
            "Puts the cluster back to how it started. It deletes every record but the seeds, and every topic that was not declared.",
            ApiOperation.NoInput.class,
            input -> {
              cluster.reset();
              rules.clear();
            }),
        operation(
            "POST /test/chaos",
            "Stages the faults that the seed stands for, until it is stopped. Without a seed, it takes a random one.",
            ChaosSeed.class,
            ChaosState.class,
            input ->
                ChaosState.of(
                    cluster.startChaos(
                        requireNonNullElseGet(
                            input.seed,
                            () -> (long) ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE))))),
        operation(
            "GET /test/chaos",
            "The last chaos since the start or a reset: its seed, and the steps so far.",
            ApiOperation.NoInput.class,
            ChaosState.class,
            input -> ChaosState.of(cluster.chaos())),
        operation(
            "DELETE /test/chaos",
            "Stops the chaos.",
            ApiOperation.NoInput.class,
            ChaosState.class,
            input -> {
              cluster.stopChaos();
              return ChaosState.of(cluster.chaos());
            }),
        command(
            "POST /test/topics/{topic}/compact",
            "Compacts a topic now.",
            TopicToCompact.class,
            arguments -> cluster.topics().compact(arguments.topic)));
  }

  private <I extends Record> ApiOperation<I, Done> command(
      String route, String summary, Class<I> input, Consumer<I> action) {
    return operation(
        route,
        summary,
        input,
        Done.class,
        arguments -> {
          action.accept(arguments);
          return new Done();
        });
  }

  @SuppressWarnings("AssertionFailureIgnored") // A wait times out with an AssertionError.
  private <I extends Record, O extends Record> ApiOperation<I, O> operation(
      String route, String summary, Class<I> input, Class<O> output, Function<I, O> action) {
    return new ApiOperation<>(
        route,
        summary,
        input,
        output,
        (principal, arguments) -> {
          console.get().authorizer().require(principal, ALTER, CLUSTER, ResourceType.CLUSTER_NAME);
          try {
            return action.apply(arguments);
          } catch (IllegalStateException | StartupException e) {
            throw new HttpApiException(OPERATION_NOT_ATTEMPTED, String.valueOf(e.getMessage()));
          } catch (AssertionError e) {
            throw new HttpApiException(REQUEST_TIMED_OUT, String.valueOf(e.getMessage()));
          }
        });
  }

  private void injectFault(BrokerFault input) {
    TestBroker broker = cluster.brokers().get(input.broker);
    switch (input.fault) {
      case KILL, KILL_AND_LOSE_UNSYNCED -> broker.kill(input.fault != Fault.KILL);
      case STOP -> broker.stop();
      case RESTART -> broker.restart();
      case PAUSE -> broker.pause();
      case STALL -> broker.stall();
      case RESUME -> broker.resume();
      case FILL_DISK, FREE_DISK -> broker.setDiskFull(input.fault == Fault.FILL_DISK);
    }
  }

  private void moveLeader(LeaderMove move) {
    if (Stream.of(move.topic, move.group, move.transactionalId).filter(Objects::nonNull).count()
            != 1
        || (move.topic == null) != (move.partition == null)) {
      throw HttpApiException.invalid(
          "Name a topic and a partition, or a group, or a transactionalId.");
    }
    TestLeaders leaders = cluster.leaders();
    leaders.move(
        move.topic != null
            ? new TopicPartition(move.topic, requireNonNull(move.partition))
            : move.group != null
                ? leaders.partitionForGroup(move.group)
                : leaders.partitionForTransaction(requireNonNull(move.transactionalId)),
        move.broker);
  }

  private void await(Wait wait) {
    long timeoutMs = requireNonNullElse(wait.timeoutMs, DEFAULT_WAIT_MS);
    if (timeoutMs > MAX_WAIT_MS) {
      throw HttpApiException.invalid("A wait may last at most " + MAX_WAIT_MS + " ms.");
    }
    ClusterWaits waits = cluster.waits(Duration.ofMillis(timeoutMs));
    switch (wait.until) {
      case STABLE ->
          waits.untilStable(requireField(wait.group, "group"), requireField(wait.count, "count"));
      case CAUGHT_UP ->
          waits.untilCaughtUp(requireField(wait.group, "group"), requireField(wait.topic, "topic"));
      case RECORDS ->
          waits.untilRecords(requireField(wait.topic, "topic"), requireField(wait.count, "count"));
      case IN_SYNC -> waits.untilInSync(requireField(wait.topic, "topic"));
    }
  }

  static <T> T requireField(@Nullable T value, String field) {
    if (value == null) {
      throw HttpApiException.invalid("For that, the field " + field + " needs a value.");
    }
    return value;
  }
}
