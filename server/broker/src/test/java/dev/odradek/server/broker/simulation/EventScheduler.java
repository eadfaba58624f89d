package dev.odradek.server.broker.simulation;

import dev.odradek.platform.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Timer;
import java.util.TreeSet;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Runs all events of one simulation on one thread, in simulated time, in an order that only the
 * seed decides.
 */
final class EventScheduler {
  private record Event(long dueMs, long order, OrderedExecutor executor, Runnable task) {}

  final Random random;
  final Incarnation world = new Incarnation(0);

  /** While this is set, no event is delayed long enough to look like a failure. */
  boolean hasNoLongDelays;

  private final TreeSet<Event> events =
      new TreeSet<>(Comparator.comparingLong(Event::dueMs).thenComparingLong(Event::order));
  private Runnable afterEachStep = () -> {};
  private final List<String> history = new ArrayList<>();
  private long nowMs;
  private long scheduled;
  private Incarnation running = world;

  /**
   * The first failure. It is kept here because a step may run inside another, where a future could
   * swallow what it throws.
   */
  private Throwable failure;

  EventScheduler(long seed) {
    random = new Random(seed);
  }

  long nowMs() {
    return nowMs;
  }

  long steps() {
    return scheduled;
  }

  Incarnation running() {
    return running;
  }

  void afterEachStep(Runnable check) {
    afterEachStep = check;
  }

  boolean oneIn(int count) {
    return random.nextInt(count) == 0;
  }

  <T> T anyOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /**
   * Returns a random delay: mostly tiny, and now and then long enough for other events to overtake.
   */
  long jitterMs() {
    return !hasNoLongDelays && oneIn(40) ? random.nextInt(150) : random.nextInt(3);
  }

  void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
      note("FAILURE");
    }
  }

  void note(String event) {
    history.add(nowMs + " " + event);
  }

  /** Returns the faults so far, and the changes of partitions' states. */
  String history() {
    return String.join("\n", history);
  }

  void runFor(long durationMs) {
    long untilMs = nowMs + durationMs;
    while (failure == null && !events.isEmpty() && events.first().dueMs() <= untilMs) {
      Event event = events.pollFirst();
      OrderedExecutor executor = event.executor();
      if (!executor.incarnation.hasEnded && (executor.isBlocked || executor.incarnation.isPaused)) {
        executor.incarnation.held.add(event);
      } else if (!executor.incarnation.hasEnded) {
        nowMs = Math.max(nowMs, event.dueMs());
        step(executor.incarnation, event.task());
      }
    }
    nowMs = Math.max(nowMs, untilMs);
    if (failure != null) {
      throw new AssertionError(failure.getMessage(), failure);
    }
  }

  private void step(Incarnation incarnation, Runnable task) {
    Incarnation outer = running;
    running = incarnation;
    verify(incarnation, task);
    verify(world, afterEachStep);
    running = outer;
  }

  /** Runs the task. Whatever it throws fails the run, unless its process has ended meanwhile. */
  void verify(Incarnation incarnation, Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | AssertionError e) {
      if (!incarnation.hasEnded) {
        fail(e);
      }
    }
  }

  /** One process, from its start to its end. It is also that process's clock. */
  final class Incarnation implements Clock {
    final int brokerId;
    boolean hasEnded;
    private boolean isPaused;
    private final List<Event> held = new ArrayList<>();
    private final OrderedExecutor timers = new OrderedExecutor(this);

    Incarnation(int brokerId) {
      this.brokerId = brokerId;
    }

    boolean isPaused() {
      return isPaused;
    }

    void setPaused(boolean paused) {
      isPaused = paused;
      release();
    }

    private void release() {
      events.addAll(held);
      held.clear();
    }

    @Override
    public long wallMs() {
      return 1_800_000_000_000L + nowMs;
    }

    @Override
    public long monotonicMs() {
      return nowMs;
    }

    @Override
    public Timer schedule(long delayMs, Runnable task) {
      var event = new Event(nowMs + Math.max(0, delayMs), scheduled++, timers, task);
      events.add(event);
      return () -> {
        events.remove(event);
        held.remove(event);
      };
    }
  }

  /**
   * A thread, or one direction of a connection. Its tasks are delayed at random, but keep their
   * order.
   */
  final class OrderedExecutor extends AbstractExecutorService {
    final Incarnation incarnation;
    private long lastDueMs;
    private boolean isBlocked;
    private boolean isShutdown;

    OrderedExecutor(Incarnation incarnation) {
      this.incarnation = incarnation;
    }

    @Override
    public void execute(Runnable task) {
      if (!isShutdown) {
        lastDueMs = Math.max(lastDueMs, nowMs + jitterMs());
        events.add(new Event(lastDueMs, scheduled++, this, task));
      }
    }

    boolean isBlocked() {
      return isBlocked;
    }

    /** Blocks the running task for the given time, while all other events go on. */
    void block(long durationMs) {
      isBlocked = true;
      runFor(durationMs);
      incarnation.setPaused(false); // The task continues, so its process cannot be paused.
      isBlocked = false;
      incarnation.release();
    }

    @Override
    public void shutdown() {
      isShutdown = true;
    }

    @Override
    public List<Runnable> shutdownNow() {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean isShutdown() {
      return isShutdown;
    }

    @Override
    public boolean isTerminated() {
      return isShutdown;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return true;
    }
  }
}
