package dev.odradek.server.simulation;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.odradek.metadata.store.StoreException;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.replica.Partition;
import dev.odradek.server.BareBroker;
import dev.odradek.server.network.Service;
import dev.odradek.server.simulation.Timeline.Lane;
import dev.odradek.server.simulation.Timeline.Life;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;

/** A simulated machine with one disk, on which a broker lives and dies. */
final class Host {
  final int id;
  private final Site site;
  private final Timeline timeline;
  private final List<Runnable> exitActions = new ArrayList<>();
  private MemoryDisk disk = new MemoryDisk();
  private Life life;
  private Lane metadataThread;
  private UnreliableStore store;
  private BareBroker broker;
  private CompletableFuture<Service> serving = new CompletableFuture<>();
  private boolean isUnplugged;
  private boolean isStopping;
  private int syncsUntilFailure;
  private boolean hasFailedSync;

  Host(int id, Site site) {
    this.id = id;
    this.site = site;
    timeline = site.timeline;
    life = timeline.new Life(id);
    life.isOver = true;
  }

  Life life() {
    return life;
  }

  UnreliableStore store() {
    return store;
  }

  boolean isUnplugged() {
    return isUnplugged;
  }

  boolean isServing() {
    return !life.isOver && serving.isDone();
  }

  CompletableFuture<Service> whenServing() {
    return serving;
  }

  /** Null unless a broker runs here, and hosts it. */
  Partition replicaOf(TopicPartition name) {
    return life.isOver || broker == null ? null : broker.replicas().find(name);
  }

  void onExit(Runnable action) {
    if (!life.isOver) {
      exitActions.add(action);
    }
  }

  /** A start that fails is made again, as a service manager would. */
  void start() {
    if (!life.isOver) {
      return;
    }
    Life own = timeline.new Life(id);
    life = own;
    broker = null;
    isUnplugged = false;
    isStopping = false;
    syncsUntilFailure = 0;
    if (hasFailedSync && timeline.random.nextBoolean()) {
      disk.evictDroppedBytes();
    }
    hasFailedSync = false;
    serving = new CompletableFuture<>();
    Lane thread = timeline.new Lane(own);
    metadataThread = thread;
    store = new UnreliableStore(timeline, site.tree, thread, () -> site.areFaultsOn);
    thread.execute(
        () -> {
          try {
            var opened =
                new BareBroker(
                    site.settingsOf(id),
                    disk.seenBy(own, this::takeSyncFailure),
                    own,
                    (host, port) -> site.connect(own, port),
                    job -> poolFor(job, thread),
                    store);
            if (!own.isOver) {
              broker = opened;
              opened
                  .follow()
                  .whenComplete((service, failure) -> finishStart(own, service, failure));
            }
          } catch (IOException | RuntimeException e) {
            finishStart(own, null, e);
          }
        });
  }

  private ExecutorService poolFor(String job, Lane thread) {
    return switch (job) {
      case "metadata" -> thread;
      case "background" -> new Background(timeline.new Lane(thread.life));
      default -> timeline.new Lane(thread.life);
    };
  }

  private void finishStart(Life own, Service service, Throwable failure) {
    if (own.isOver) {
      return;
    }
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause == null) {
      disk.evictDroppedBytes();
      serving.complete(service);
    } else if (cause instanceof StoreException
        || String.valueOf(cause.getMessage()).startsWith("Another broker")) {
      kill();
      timeline.world.schedule(100, this::start);
    } else {
      timeline.fail(cause);
    }
  }

  void kill() {
    life.isOver = true;
    exitActions.forEach(Runnable::run);
    exitActions.clear();
  }

  void cutPower() {
    isUnplugged = true;
    kill();
    disk.cutPower(timeline.random);
  }

  /** One of this process's next few syncs of a file fails. */
  void failASync() {
    if (isServing() && !hasFailedSync) {
      syncsUntilFailure = 1 + timeline.random.nextInt(4);
    }
  }

  boolean hasFailedSync() {
    return hasFailedSync;
  }

  boolean hasSoundDisk() {
    return !hasFailedSync && syncsUntilFailure == 0;
  }

  /** Its operator restarts it after a while, in one way or another. */
  private boolean takeSyncFailure() {
    if (!site.areFaultsOn || syncsUntilFailure == 0 || --syncsUntilFailure > 0) {
      return false;
    }
    timeline.note("a sync fails at broker " + id);
    hasFailedSync = true;
    Life failed = life;
    site.later(
        1000,
        () -> {
          if (!failed.isOver && timeline.random.nextBoolean()) {
            stop(10);
          } else if (!failed.isOver) {
            kill();
            site.later(100, this::start);
          }
        });
    return true;
  }

  void replaceDisk() {
    kill();
    disk = new MemoryDisk();
  }

  /** As SIGTERM does. It starts again after the given time. */
  void stop(long downMs) {
    if (isServing() && !isStopping) {
      isStopping = true;
      Life own = life;
      broker
          .handOver()
          .thenRunAsync(
              () -> {
                broker.close();
                kill();
                timeline.world.schedule(downMs, this::start);
              },
              task -> (own.isOver ? timeline.new Lane(own) : metadataThread).execute(task));
    }
  }

  /**
   * Syncs take their time. Tasks that have a future run at once, because the metadata thread may
   * wait for one, which the simulation's single thread could not.
   */
  private static final class Background extends ThreadPoolExecutor {
    private final Lane lane;

    Background(Lane lane) {
      super(0, 1, 0, SECONDS, new SynchronousQueue<>());
      this.lane = lane;
    }

    @Override
    public void execute(Runnable task) {
      if (task instanceof CompletableFuture.AsynchronousCompletionTask) {
        task.run();
      } else {
        lane.execute(task);
      }
    }
  }
}
