package dev.odradek.metadata.admin;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.JsonValue;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.MetadataStoreException;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Allocates producer ids from blocks, each of which is stored as taken before any of its ids is
 * used.
 *
 * <p>Metadata that was restored from a backup lacks the latest blocks, and the brokers that took
 * them may be gone. So a block begins no lower than the wall clock dictates, at one block for each
 * millisecond. Only the first block of a new cluster begins at 0.
 */
public final class ProducerIdManager {
  private static final int BLOCK_SIZE = 1000;

  /** The epoch of a broker whose id has never registered before. */
  private static final int FIRST_BROKER_EPOCH = 1;

  /**
   * Stored blocks may be this far ahead of the clock, because restoring a backup takes longer than
   * that.
   */
  private static final int MAX_AHEAD_OF_CLOCK_MS = 1000;

  private static final int MAX_SKIPPED_BLOCKS = 1 << 20;

  private final Cluster cluster;
  private final int brokerId;
  private final Clock clock;
  private volatile boolean hasOnlyNewLogDirs;
  private long nextId;
  private long blockEnd = -1;

  public ProducerIdManager(Cluster cluster, int brokerId, Clock clock) {
    this.clock = clock;
    this.cluster = cluster;
    this.brokerId = brokerId;
  }

  /**
   * Records that none of the broker's log directories has been used before, so the cluster may be
   * new.
   */
  public void markAllLogDirsNew() {
    hasOnlyNewLogDirs = true;
  }

  /**
   * Returns an id that no producer has had. Fails with {@link MetadataStoreException} if no block
   * can be reserved.
   */
  public CompletableFuture<Long> next() {
    long id = take();
    return id >= 0 ? completedFuture(id) : reserveBlock().thenCompose(reserved -> next());
  }

  /**
   * Like {@link #next}, for a caller that cannot wait. If the block is used up, it returns -1 and
   * starts to reserve another.
   */
  public long poll() {
    long id = take();
    if (id < 0) {
      reserveBlock();
    }
    return id;
  }

  private synchronized long take() {
    return isExhausted() ? -1 : nextId++;
  }

  /** Completes with true when an id is available, or with false if the store has failed. */
  public CompletableFuture<Boolean> whenAvailable() {
    return isExhausted()
        ? reserveBlock().exceptionally(storeUnavailable -> false)
        : completedFuture(true);
  }

  /** Reserves a block, unless ids are left. Allocating from a block does not need the store. */
  public CompletableFuture<Boolean> reserveBlock() {
    return cluster.change(this::claimBlock);
  }

  private synchronized boolean isExhausted() {
    return nextId > blockEnd;
  }

  private boolean claimBlock(MetadataStore store, ClusterSnapshot snapshot) {
    while (isExhausted()) {
      ZNode last = store.read(ZNodePaths.PRODUCER_ID_BLOCK);
      long start = last == null && isNewCluster(snapshot) ? 0 : startAfter(last);
      long end = start + BLOCK_SIZE - 1;
      String block =
          JsonValue.serialize(
              Map.of(
                  "version",
                  1,
                  "broker",
                  brokerId,
                  "block_start",
                  String.valueOf(start),
                  "block_end",
                  String.valueOf(end)));
      if (store.write(List.of(ZNodeOp.replacing(ZNodePaths.PRODUCER_ID_BLOCK, last, block)))) {
        synchronized (this) {
          nextId = start;
          blockEnd = end;
        }
      }
    }
    return true;
  }

  /**
   * A backup from before the first block has no block either, but then this broker has run before.
   */
  private boolean isNewCluster(ClusterSnapshot snapshot) {
    return hasOnlyNewLogDirs && snapshot.brokerEpoch(brokerId) == FIRST_BROKER_EPOCH;
  }

  private synchronized long startAfter(@Nullable ZNode last) {
    long stored =
        last == null ? 0 : Long.parseLong(JsonValue.parse(last.data()).get("block_end").text()) + 1;
    long nowMs = clock.wallMs();
    boolean isFirstSinceStart = blockEnd < 0;
    if (isFirstSinceStart && stored > (nowMs + MAX_AHEAD_OF_CLOCK_MS) * BLOCK_SIZE) {
      // A clock is or was wrong, so blocks lost in a restore may directly follow the stored one. A
      // skip that differs with each start makes it unlikely to reuse them.
      return stored + Math.floorMod(nowMs, MAX_SKIPPED_BLOCKS) * (long) BLOCK_SIZE;
    }
    return Math.max(Math.max(stored, blockEnd + 1), nowMs * BLOCK_SIZE);
  }
}
