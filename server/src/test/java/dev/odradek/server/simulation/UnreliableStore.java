package dev.odradek.server.simulation;

import dev.odradek.metadata.store.LocalTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.metadata.store.Write;
import dev.odradek.server.simulation.Timeline.Lane;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * One process's way to the store, as ZooKeeper would be: calls take time, notices come late or not
 * at all, a write's reply may be lost or the write itself arrive later, and sessions expire.
 */
final class UnreliableStore implements MetadataStore {
  static final int SESSION_MS = 600;

  private final Timeline timeline;
  private final LocalTree tree;
  private final Lane caller;
  private final Lane notices;
  private final BooleanSupplier areFaultsOn;
  private final List<String> undelivered = new ArrayList<>();
  private Consumer<String> listener = path -> {};
  private MetadataStore session;
  private long sessionId;
  private long heardMs;
  private int outages;
  private long slowUntilMs;

  UnreliableStore(Timeline timeline, LocalTree tree, Lane caller, BooleanSupplier areFaultsOn) {
    this.timeline = timeline;
    this.tree = tree;
    this.caller = caller;
    this.areFaultsOn = areFaultsOn;
    notices = timeline.new Lane(caller.life);
    beat();
  }

  private boolean isConnected() {
    return outages == 0 && !caller.life.isOver;
  }

  private void beat() {
    if (isConnected() && !caller.life.isPaused()) {
      heardMs = timeline.nowMs();
    } else if (timeline.nowMs() - heardMs > SESSION_MS) {
      close();
    }
    if (!caller.life.isOver || session != null) {
      timeline.world.schedule(SESSION_MS / 4, this::beat);
    }
  }

  void disconnectFor(long durationMs) {
    outages++;
    undelivered.clear();
    timeline.world.schedule(
        durationMs,
        () -> {
          outages--;
          notice(EVERYTHING);
        });
  }

  /** Each call then takes so long that the nodes of one snapshot are of different times. */
  void slowDownFor(long durationMs) {
    slowUntilMs = timeline.nowMs() + durationMs;
  }

  private void takeTime() {
    if (areFaultsOn.getAsBoolean() && !caller.isBlocked()) {
      if (timeline.nowMs() < slowUntilMs) {
        caller.block(timeline.random.nextInt(400));
      } else if (timeline.oneIn(25)) {
        caller.block(timeline.random.nextInt(timeline.oneIn(5) ? 400 : 20));
      }
    }
  }

  private void notice(String path) {
    if (isConnected()) {
      undelivered.add(path);
      if (undelivered.size() == 1) {
        notices.execute(this::deliver);
      }
    }
  }

  private void deliver() {
    undelivered.forEach(listener);
    undelivered.clear();
  }

  private MetadataStore reach() {
    takeTime();
    if (!isConnected()) {
      throw new StoreException("The store is away", null);
    }
    if (session == null) {
      session = tree.newSession();
      session.watch(this::notice);
      sessionId++;
      heardMs = timeline.nowMs();
      notice(EVERYTHING);
    }
    return session;
  }

  @Override
  public Map<String, Node> read(List<String> paths) {
    Map<String, Node> nodes = reach().read(paths);
    if (timeline.oneIn(2)) {
      takeTime(); // The reply is late, and out of date when it comes.
    }
    return nodes;
  }

  @Override
  public List<String> children(String path) {
    return reach().children(path);
  }

  @Override
  public boolean write(List<Write> writes) {
    MetadataStore used = reach();
    if (areFaultsOn.getAsBoolean() && timeline.oneIn(10)) {
      disconnectFor(timeline.random.nextInt(500));
      timeline.world.schedule(
          timeline.random.nextBoolean() ? 0 : timeline.random.nextInt(700),
          () -> arrive(used, writes));
      throw new StoreException("The reply is lost", null);
    }
    boolean hasLanded = used.write(writes);
    if (hasLanded) {
      writes.stream()
          .filter(write -> !(write instanceof Write.Check))
          .map(Write::path)
          .forEach(listener);
    }
    return hasLanded;
  }

  private void arrive(MetadataStore used, List<Write> writes) {
    if (used.equals(session)) {
      used.write(writes);
    }
  }

  @Override
  public void watch(Consumer<String> listener) {
    this.listener = listener;
  }

  @Override
  public void sync() {
    reach();
    deliver();
  }

  @Override
  public long sessionId() {
    return sessionId;
  }

  /** Ends the session. A process that lives on finds out, and gets another. */
  @Override
  public void close() {
    MetadataStore ended = session;
    session = null;
    if (ended != null) {
      ended.close();
      notice(EVERYTHING);
    }
  }
}
