package dev.odradek.server.broker.simulation;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.store.MetadataStoreException;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.replica.Partition;
import dev.odradek.server.broker.SimulatedBroker;
import dev.odradek.server.broker.simulation.EventScheduler.Incarnation;
import dev.odradek.server.broker.simulation.EventScheduler.OrderedExecutor;
import dev.odradek.server.network.RequestServices;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;

/** A simulated machine with one disk, on which a broker is started, stopped and killed. */
final class SimulatedHost {
  final int id;
  private final SimulatedCluster cluster;
  private final EventScheduler scheduler;
  private final List<Runnable> exitActions = new ArrayList<>();
  private MemoryDisk disk = new MemoryDisk();
  private Incarnation incarnation;
  private OrderedExecutor metadataThread;
  private UnreliableStore store;
  private SimulatedBroker broker;
  private CompletableFuture<RequestServices> serving = new CompletableFuture<>();
  private boolean isUnplugged;
  private boolean isStopping;
  private int fsyncsUntilFailure;
  private boolean hasFailedFsync;
  private int connections;

  SimulatedHost(int id, SimulatedCluster cluster) {
    this.id = id;
    this.cluster = cluster;
    scheduler = cluster.scheduler;
    incarnation = scheduler.new Incarnation(id);
    incarnation.hasEnded = true;
  }

  Incarnation incarnation() {
    return incarnation;
  }

  UnreliableStore store() {
    return store;
  }

  boolean isUnplugged() {
    return isUnplugged;
  }

  boolean isServing() {
    return !incarnation.hasEnded && serving.isDone();
  }

  CompletableFuture<RequestServices> whenServing() {
    return serving;
  }

  /** Returns the replica, or null unless a broker runs here and hosts it. */
  Partition replicaOf(TopicPartition name) {
    return incarnation.hasEnded || broker == null ? null : broker.replicas().find(name);
  }

  /** Returns the metadata as the running broker has it. */
  ClusterSnapshot snapshot() {
    return broker.replicas().snapshot();
  }

  /** A broker tells connections apart by their addresses. */
  int nextClientPort() {
    return connections++ & 0xffff;
  }

  void onExit(Runnable action) {
    if (!incarnation.hasEnded) {
      exitActions.add(action);
    }
  }

  /** Starts a broker. A start that fails is retried, as a service manager would do. */
  void start() {
    if (!incarnation.hasEnded) {
      return;
    }
    Incarnation started = scheduler.new Incarnation(id);
    incarnation = started;
    broker = null;
    isUnplugged = false;
    isStopping = false;
    fsyncsUntilFailure = 0;
    if (hasFailedFsync && scheduler.random.nextBoolean()) {
      disk.evictDroppedBytes();
    }
    hasFailedFsync = false;
    serving = new CompletableFuture<>();
    OrderedExecutor thread = scheduler.new OrderedExecutor(started);
    metadataThread = thread;
    store = new UnreliableStore(scheduler, cluster.tree, thread, () -> cluster.areFaultsOn);
    thread.execute(
        () -> {
          try {
            var opened =
                new SimulatedBroker(
                    cluster.configOf(id),
                    disk.seenBy(started, this::shouldFailFsync),
                    started,
                    (host, port) -> cluster.connect(started, port),
                    job -> poolFor(job, thread),
                    store);
            if (!started.hasEnded) {
              broker = opened;
              opened
                  .start()
                  .whenComplete((services, failure) -> finishStart(started, services, failure));
            }
          } catch (IOException | RuntimeException e) {
            finishStart(started, null, e);
          }
        });
  }

  private ExecutorService poolFor(String job, OrderedExecutor thread) {
    return switch (job) {
      case "metadata" -> thread;
      case "background" -> new Background(scheduler.new OrderedExecutor(thread.incarnation));
      default -> scheduler.new OrderedExecutor(thread.incarnation);
    };
  }

  private void finishStart(Incarnation started, RequestServices services, Throwable failure) {
    if (started.hasEnded) {
      return;
    }
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause == null) {
      disk.evictDroppedBytes();
      serving.complete(services);
    } else if (cause instanceof MetadataStoreException
        || String.valueOf(cause.getMessage()).startsWith("Another broker")) {
      kill();
      scheduler.world.schedule(100, this::start);
    } else {
      scheduler.fail(cause);
    }
  }

  void kill() {
    incarnation.hasEnded = true;
    exitActions.forEach(Runnable::run);
    exitActions.clear();
  }

  void cutPower() {
    isUnplugged = true;
    kill();
    disk.cutPower(scheduler.random);
  }

  /** Makes one of this process's next few fsyncs fail. */
  void failAnFsync() {
    if (isServing() && !hasFailedFsync) {
      fsyncsUntilFailure = 1 + scheduler.random.nextInt(4);
    }
  }

  boolean hasFailedFsync() {
    return hasFailedFsync;
  }

  boolean hasHealthyDisk() {
    return !hasFailedFsync && fsyncsUntilFailure == 0;
  }

  /**
   * Returns true if this fsync is the one to fail. An operator then restarts the broker after a
   * while, cleanly or not.
   */
  private boolean shouldFailFsync() {
    if (!cluster.areFaultsOn || fsyncsUntilFailure == 0 || --fsyncsUntilFailure > 0) {
      return false;
    }
    scheduler.note("a sync fails at broker " + id);
    hasFailedFsync = true;
    Incarnation failed = incarnation;
    cluster.later(
        1000,
        () -> {
          if (!failed.hasEnded && scheduler.random.nextBoolean()) {
            stop(10);
          } else if (!failed.hasEnded) {
            kill();
            cluster.later(100, this::start);
          }
        });
    return true;
  }

  void replaceDisk() {
    kill();
    disk = new MemoryDisk();
  }

  /** Shuts the broker down as SIGTERM does, and starts it again after the given time. */
  void stop(long downMs) {
    if (isServing() && !isStopping) {
      isStopping = true;
      Incarnation started = incarnation;
      broker
          .controlledShutdown()
          .thenRunAsync(
              () -> {
                broker.close();
                kill();
                scheduler.world.schedule(downMs, this::start);
              },
              task ->
                  (started.hasEnded ? scheduler.new OrderedExecutor(started) : metadataThread)
                      .execute(task));
    }
  }

  /**
   * The background pool, on which fsyncs take simulated time. Tasks that have a future run at once,
   * because the metadata thread may wait for one, which the simulation's single thread could not
   * do.
   */
  private static final class Background extends ThreadPoolExecutor {
    private final OrderedExecutor executor;

    Background(OrderedExecutor executor) {
      super(0, 1, 0, SECONDS, new SynchronousQueue<>());
      this.executor = executor;
    }

    @Override
    public void execute(Runnable task) {
      if (task instanceof CompletableFuture.AsynchronousCompletionTask) {
        task.run();
      } else {
        executor.execute(task);
      }
    }
  }
}
