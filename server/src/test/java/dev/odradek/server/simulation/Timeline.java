package dev.odradek.server.simulation;

import dev.odradek.platform.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Timer;
import java.util.TreeSet;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.TimeUnit;

/** All that happens in one run, in one thread, in an order that only the seed decides. */
final class Timeline {
  private record Event(long dueMs, long order, Lane lane, Runnable task) {}

  final Random random;
  final Life world = new Life(0);

  /** While it is set, nothing is late enough to be taken for a failure. */
  boolean isCalm;

  private final TreeSet<Event> events =
      new TreeSet<>(Comparator.comparingLong(Event::dueMs).thenComparingLong(Event::order));
  private Runnable afterEachStep = () -> {};
  private final List<String> history = new ArrayList<>();
  private long nowMs;
  private long scheduled;
  private Life running = world;

  /** What a step threw while it ran inside another, where a future could have swallowed it. */
  private Throwable failure;

  Timeline(long seed) {
    random = new Random(seed);
  }

  long nowMs() {
    return nowMs;
  }

  long steps() {
    return scheduled;
  }

  Life running() {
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

  /** Mostly next to nothing, and now and then long enough to be overtaken. */
  long jitterMs() {
    return !isCalm && oneIn(40) ? random.nextInt(150) : random.nextInt(3);
  }

  void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
      note("FAILURE");
    }
  }

  void note(String happening) {
    history.add(nowMs + " " + happening);
  }

  /** The faults, and what the store made of them. */
  String history() {
    return String.join("\n", history);
  }

  void runFor(long durationMs) {
    long untilMs = nowMs + durationMs;
    while (failure == null && !events.isEmpty() && events.first().dueMs() <= untilMs) {
      Event event = events.pollFirst();
      Lane lane = event.lane();
      if (!lane.life.isOver && (lane.isBlocked || lane.life.isPaused)) {
        lane.life.held.add(event);
      } else if (!lane.life.isOver) {
        nowMs = Math.max(nowMs, event.dueMs());
        step(lane.life, event.task());
      }
    }
    nowMs = Math.max(nowMs, untilMs);
    if (failure != null) {
      throw new AssertionError(failure.getMessage(), failure);
    }
  }

  private void step(Life life, Runnable task) {
    Life outer = running;
    running = life;
    verify(life, task);
    verify(world, afterEachStep);
    running = outer;
  }

  /** Whatever the task throws fails the run, unless its process has ended under it. */
  void verify(Life life, Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | AssertionError e) {
      if (!life.isOver) {
        fail(e);
      }
    }
  }

  /** One process, from its start to its end. It is also that process's clock. */
  final class Life implements Clock {
    final int brokerId;
    boolean isOver;
    private boolean isPaused;
    private final List<Event> held = new ArrayList<>();
    private final Lane timers = new Lane(this);

    Life(int brokerId) {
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
   * A thread, or one direction of a connection: its tasks are late by chance, but keep their order.
   */
  final class Lane extends AbstractExecutorService {
    final Life life;
    private long lastDueMs;
    private boolean isBlocked;
    private boolean isShutdown;

    Lane(Life life) {
      this.life = life;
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

    /** Lets all else go on while the task that is running waits. */
    void block(long durationMs) {
      isBlocked = true;
      runFor(durationMs);
      life.setPaused(false); // The task goes on, so the process does.
      isBlocked = false;
      life.release();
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
