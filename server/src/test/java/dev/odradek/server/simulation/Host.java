package dev.odradek.server.simulation;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.odradek.metadata.store.StoreException;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.replica.Partition;
import dev.odradek.server.BareBroker;
import dev.odradek.server.api.DispatchTable;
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
  private CompletableFuture<DispatchTable> serving = new CompletableFuture<>();
  private boolean isUnplugged;
  private boolean isStopping;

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

  CompletableFuture<DispatchTable> whenServing() {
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
                    disk.seenBy(own),
                    own,
                    (host, port) -> site.connect(own, port),
                    job -> poolFor(job, thread),
                    store);
            if (!own.isOver) {
              broker = opened;
              opened.follow().whenComplete((table, failure) -> finishStart(own, table, failure));
            }
          } catch (IOException | RuntimeException e) {
            finishStart(own, null, e);
          }
        });
  }

  private ExecutorService poolFor(String job, Lane thread) {
    return switch (job) {
      case "metadata" -> thread;
      case "background" -> new AtOnce(); // A start waits for it, which a single thread could not.
      default -> timeline.new Lane(thread.life);
    };
  }

  private void finishStart(Life own, DispatchTable table, Throwable failure) {
    if (own.isOver) {
      return;
    }
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause == null) {
      serving.complete(table);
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

  private static final class AtOnce extends ThreadPoolExecutor {
    AtOnce() {
      super(0, 1, 0, SECONDS, new SynchronousQueue<>());
    }

    @Override
    public void execute(Runnable task) {
      task.run();
    }
  }
}
