package dev.odradek.metadata;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.layout.SnapshotReader;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.platform.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A broker's view of the cluster, and its way to change it.
 *
 * <p>Listeners see a snapshot before anyone else can. So by the time a client is told that this
 * broker leads a partition, the replica is ready.
 */
public final class Cluster {
  private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);
  private static final long RETRY_MS = 1000;

  private final MetadataStore store;
  private final Executor thread;
  private final Clock clock;
  private final List<ClusterListener> listeners = new ArrayList<>();
  private final Set<String> changedPaths = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean isCatchUpDue = new AtomicBoolean();
  private final Set<ClusterListener> waits = ConcurrentHashMap.newKeySet();
  private volatile ClusterSnapshot snapshot;
  private volatile Clock.@Nullable Timer retryTimer;

  public Cluster(String clusterId, MetadataStore store, Executor thread, Clock clock) {
    this.store = store;
    this.thread = thread;
    this.clock = clock;
    snapshot = ClusterSnapshot.empty(clusterId);
  }

  /** Loads the cluster and keeps up with it. Listeners are called in the order given. */
  public CompletableFuture<Void> follow(List<ClusterListener> ordered) {
    return CompletableFuture.runAsync(
        () -> {
          listeners.addAll(ordered);
          store.watch(this::notice);
          publish(new SnapshotReader(store).readAll(snapshot.clusterId()));
          catchUp();
        },
        thread);
  }

  public ClusterSnapshot snapshot() {
    return snapshot;
  }

  /** Runs {@code change} on the metadata thread. Its result comes once the snapshot shows it. */
  public <T> CompletableFuture<T> change(BiFunction<MetadataStore, ClusterSnapshot, T> change) {
    return CompletableFuture.supplyAsync(
        () -> {
          catchUp();
          T result = change.apply(store, snapshot);
          catchUp();
          return result;
        },
        thread);
  }

  /** The first snapshot that meets the condition, or the latest when time is up. */
  public CompletableFuture<ClusterSnapshot> await(
      Predicate<ClusterSnapshot> condition, long timeoutMs) {
    var wait = new CompletableFuture<ClusterSnapshot>();
    ClusterListener check =
        next -> {
          if (condition.test(next)) {
            wait.complete(next);
          }
        };
    waits.add(check);
    Clock.Timer timer = clock.schedule(timeoutMs, () -> wait.complete(snapshot));
    check.onChange(snapshot);
    return wait.whenComplete(
        (met, failure) -> {
          timer.cancel();
          waits.remove(check);
        });
  }

  private void notice(String path) {
    changedPaths.add(path);
    if (isCatchUpDue.compareAndSet(false, true)) {
      thread.execute(this::catchUp);
    }
  }

  private void catchUp() {
    while (isCatchUpDue.getAndSet(false)) {
      List<String> paths = List.copyOf(changedPaths);
      paths.forEach(changedPaths::remove);
      publish(new SnapshotReader(store).reread(snapshot, paths));
    }
  }

  private void publish(ClusterSnapshot next) {
    for (ClusterListener listener : listeners) {
      try {
        listener.onChange(next);
      } catch (StoreException e) {
        retryLater(e);
      }
    }
    snapshot = next;
    waits.forEach(check -> check.onChange(next));
  }

  private void retryLater(StoreException cause) {
    if (retryTimer == null) {
      LOG.warn("{}. Trying again in a second.", cause.getMessage());
      retryTimer = clock.schedule(RETRY_MS, () -> thread.execute(this::retry));
    }
  }

  private void retry() {
    retryTimer = null;
    publish(snapshot);
  }

  /** Call it once the metadata thread has ended. */
  public void close() {
    Clock.Timer timer = retryTimer;
    if (timer != null) {
      timer.cancel();
    }
  }
}
