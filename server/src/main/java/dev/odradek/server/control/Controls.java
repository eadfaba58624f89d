package dev.odradek.server.control;

import static dev.odradek.metadata.access.Operation.ALTER;
import static dev.odradek.metadata.access.ResourceType.CLUSTER;
import static dev.odradek.protocol.ErrorCode.OPERATION_NOT_ATTEMPTED;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.access.ResourceType;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.server.desk.Desk;
import dev.odradek.server.desk.Problem;
import dev.odradek.server.http.WebOperation;
import dev.odradek.server.json.SchemaName;
import dev.odradek.server.lab.Lab;
import dev.odradek.server.lab.Leaders;
import dev.odradek.server.lab.Node;
import dev.odradek.server.lab.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The testkit's faults, waits and clock as operations. Each needs the right to alter the cluster.
 */
record Controls(Lab lab, Supplier<Desk> desk) {
  private static final long USUAL_WAIT_MS = 30_000;
  private static final long LONGEST_WAIT_MS = 300_000;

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

  enum Goal {
    STABLE,
    CAUGHT_UP,
    RECORDS,
    IN_SYNC
  }

  record Strike(int broker, Fault fault) {}

  record Link(int broker, int other, boolean isCut) {}

  record Move(
      int broker,
      @Nullable String topic,
      @Nullable Integer partition,
      @Nullable String group,
      @Nullable String transactionalId) {}

  record Wait(
      Goal until,
      @Nullable String group,
      @Nullable String topic,
      @Nullable Integer count,
      @Nullable Long timeoutMs) {}

  record Leap(long advanceMs) {}

  record Compaction(String topic) {}

  @SchemaName("Report")
  record Report(String text) {}

  @SchemaName("Done")
  record Done() {}

  List<WebOperation<?, ?>> operations() {
    var rules = new Rules(lab);
    return List.of(
        control(
            "GET /test/report",
            "The brokers, topics, groups, rules and refusals, as text.",
            WebOperation.Nothing.class,
            Report.class,
            nothing -> new Report(lab.report())),
        deed(
            "POST /test/brokers/{broker}/{fault}",
            "Does something to a broker. It returns once the others have reacted.",
            Strike.class,
            this::strike),
        deed(
            "POST /test/links",
            "Cuts the link between two brokers, or heals it.",
            Link.class,
            link ->
                lab.nodes().get(link.broker).setLinkCut(lab.nodes().get(link.other), link.isCut)),
        deed(
            "POST /test/leaders",
            "Moves to a broker a partition's leader, or the coordinator of a group or of a transactional id.",
            Move.class,
            this::move),
        control(
            "POST /test/rules",
            "Has the chosen requests fail with an error, come late, or lose their connection or their reply.",
            Rules.Wish.class,
            Rules.RuleState.class,
            rules::add),
        control(
            "GET /test/rules/{rule}",
            "A rule's hits.",
            Rules.Id.class,
            Rules.RuleState.class,
            rules::describe),
        control(
            "DELETE /test/rules/{rule}",
            "Ends a rule.",
            Rules.Id.class,
            Rules.RuleState.class,
            rules::remove),
        deed(
            "POST /test/waits",
            "Waits until a group is stable with count members, has caught up with a topic, or a topic has count records or is in sync.",
            Wait.class,
            this::await),
        deed(
            "POST /test/clock",
            "Moves the clock on. It returns once what has run out of time is gone.",
            Leap.class,
            leap -> lab.advanceClock(Duration.ofMillis(leap.advanceMs))),
        deed(
            "POST /test/topics/{topic}/compact",
            "Compacts a topic now.",
            Compaction.class,
            asked -> lab.topics().compact(asked.topic)));
  }

  private <I extends Record> WebOperation<I, Done> deed(
      String route, String summary, Class<I> input, Consumer<I> action) {
    return control(
        route,
        summary,
        input,
        Done.class,
        asked -> {
          action.accept(asked);
          return new Done();
        });
  }

  @SuppressWarnings(
      "AssertionFailureIgnored") // That is how the lab says that a wait has timed out.
  private <I extends Record, O extends Record> WebOperation<I, O> control(
      String route, String summary, Class<I> input, Class<O> output, Function<I, O> action) {
    return new WebOperation<>(
        route,
        summary,
        input,
        output,
        (guest, asked) -> {
          desk.get().require(guest, ALTER, CLUSTER, ResourceType.CLUSTER_NAME);
          try {
            return action.apply(asked);
          } catch (IllegalStateException | StartupException e) {
            throw new Problem(OPERATION_NOT_ATTEMPTED, String.valueOf(e.getMessage()));
          } catch (AssertionError e) {
            throw new Problem(REQUEST_TIMED_OUT, String.valueOf(e.getMessage()));
          }
        });
  }

  private void strike(Strike strike) {
    Node node = lab.nodes().get(strike.broker);
    switch (strike.fault) {
      case KILL, KILL_AND_LOSE_UNSYNCED -> node.kill(strike.fault != Fault.KILL);
      case STOP -> node.stop();
      case RESTART -> node.restart();
      case PAUSE -> node.pause();
      case STALL -> node.stall();
      case RESUME -> node.resume();
      case FILL_DISK, FREE_DISK -> node.setDiskFull(strike.fault == Fault.FILL_DISK);
    }
  }

  private void move(Move move) {
    if (Stream.of(move.topic, move.group, move.transactionalId).filter(Objects::nonNull).count()
            != 1
        || (move.topic == null) != (move.partition == null)) {
      throw Problem.invalid("Name a topic and a partition, or a group, or a transactionalId.");
    }
    Leaders leaders = lab.leaders();
    leaders.move(
        move.topic != null
            ? new TopicPartition(move.topic, requireNonNull(move.partition))
            : move.group != null
                ? leaders.homeOfGroup(move.group)
                : leaders.homeOfTransaction(requireNonNull(move.transactionalId)),
        move.broker);
  }

  private void await(Wait wait) {
    long timeoutMs = requireNonNullElse(wait.timeoutMs, USUAL_WAIT_MS);
    if (timeoutMs > LONGEST_WAIT_MS) {
      throw Problem.invalid("A wait may last at most " + LONGEST_WAIT_MS + " ms.");
    }
    Waits waits = lab.waits(Duration.ofMillis(timeoutMs));
    switch (wait.until) {
      case STABLE -> waits.untilStable(needed(wait.group, "group"), needed(wait.count, "count"));
      case CAUGHT_UP ->
          waits.untilCaughtUp(needed(wait.group, "group"), needed(wait.topic, "topic"));
      case RECORDS -> waits.untilRecords(needed(wait.topic, "topic"), needed(wait.count, "count"));
      case IN_SYNC -> waits.untilInSync(needed(wait.topic, "topic"));
    }
  }

  static <T> T needed(@Nullable T value, String field) {
    if (value == null) {
      throw Problem.invalid("For that, the field " + field + " needs a value.");
    }
    return value;
  }
}
