package dev.odradek.server.broker.simulation;

import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.MetadataStoreException;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.server.broker.simulation.EventScheduler.OrderedExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * One process's session with the store, with ZooKeeper's failure modes: calls take time,
 * notifications come late or not at all, a write's response may be lost or the write itself arrive
 * late, and sessions expire.
 */
final class UnreliableStore implements MetadataStore {
  static final int SESSION_MS = 600;

  private final EventScheduler scheduler;
  private final LocalMetadataTree tree;
  private final OrderedExecutor caller;
  private final OrderedExecutor notifications;
  private final BooleanSupplier areFaultsOn;
  private final List<String> undelivered = new ArrayList<>();
  private Consumer<String> listener = path -> {};
  private MetadataStore session;
  private long sessionId;
  private long lastHeartbeatMs;
  private int outages;
  private long slowUntilMs;

  UnreliableStore(
      EventScheduler scheduler,
      LocalMetadataTree tree,
      OrderedExecutor caller,
      BooleanSupplier areFaultsOn) {
    this.scheduler = scheduler;
    this.tree = tree;
    this.caller = caller;
    this.areFaultsOn = areFaultsOn;
    notifications = scheduler.new OrderedExecutor(caller.incarnation);
    heartbeat();
  }

  private boolean isConnected() {
    return outages == 0 && !caller.incarnation.hasEnded;
  }

  private void heartbeat() {
    if (isConnected() && !caller.incarnation.isPaused()) {
      lastHeartbeatMs = scheduler.nowMs();
    } else if (scheduler.nowMs() - lastHeartbeatMs > SESSION_MS) {
      close();
    }
    if (!caller.incarnation.hasEnded || session != null) {
      scheduler.world.schedule(SESSION_MS / 4, this::heartbeat);
    }
  }

  void disconnectFor(long durationMs) {
    outages++;
    undelivered.clear();
    scheduler.world.schedule(
        durationMs,
        () -> {
          outages--;
          notifyChange(EVERYTHING);
        });
  }

  /** Makes each call so slow that the znodes of one snapshot are read at different times. */
  void slowDownFor(long durationMs) {
    slowUntilMs = scheduler.nowMs() + durationMs;
  }

  private void takeTime() {
    if (areFaultsOn.getAsBoolean() && !caller.isBlocked()) {
      if (scheduler.nowMs() < slowUntilMs) {
        caller.block(scheduler.random.nextInt(400));
      } else if (scheduler.oneIn(25)) {
        caller.block(scheduler.random.nextInt(scheduler.oneIn(5) ? 400 : 20));
      }
    }
  }

  private void notifyChange(String path) {
    if (isConnected()) {
      undelivered.add(path);
      if (undelivered.size() == 1) {
        notifications.execute(this::deliver);
      }
    }
  }

  private void deliver() {
    undelivered.forEach(listener);
    undelivered.clear();
  }

  private MetadataStore connectedSession() {
    takeTime();
    if (!isConnected()) {
      throw new MetadataStoreException("The store is away", null);
    }
    if (session == null) {
      session = tree.newSession();
      session.watch(this::notifyChange);
      sessionId++;
      lastHeartbeatMs = scheduler.nowMs();
      notifyChange(EVERYTHING);
    }
    return session;
  }

  @Override
  public Map<String, ZNode> read(List<String> paths) {
    Map<String, ZNode> znodes = connectedSession().read(paths);
    if (scheduler.oneIn(2)) {
      takeTime(); // The response is late, and out of date when it arrives.
    }
    return znodes;
  }

  @Override
  public List<String> children(String path) {
    return connectedSession().children(path);
  }

  @Override
  public boolean write(List<ZNodeOp> writes) {
    MetadataStore used = connectedSession();
    if (areFaultsOn.getAsBoolean() && scheduler.oneIn(10)) {
      disconnectFor(scheduler.random.nextInt(500));
      scheduler.world.schedule(
          scheduler.random.nextBoolean() ? 0 : scheduler.random.nextInt(700),
          () -> arrive(used, writes));
      throw new MetadataStoreException("The reply is lost", null);
    }
    boolean isApplied = used.write(writes);
    if (isApplied) {
      writes.stream()
          .filter(write -> !(write instanceof ZNodeOp.Check))
          .map(ZNodeOp::path)
          .forEach(listener);
    }
    return isApplied;
  }

  private void arrive(MetadataStore used, List<ZNodeOp> writes) {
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
    connectedSession();
    deliver();
  }

  @Override
  public long sessionId() {
    return sessionId;
  }

  /** Ends the session. A process that is still running finds out, and gets another. */
  @Override
  public void close() {
    MetadataStore ended = session;
    session = null;
    if (ended != null) {
      ended.close();
      notifyChange(EVERYTHING);
    }
  }
}
