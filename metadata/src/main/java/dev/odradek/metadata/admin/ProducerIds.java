package dev.odradek.metadata.admin;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.store.Json;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.metadata.store.Write;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Hands out producer ids, from blocks that are stored as taken before any is used. */
public final class ProducerIds {
  private static final int BLOCK_SIZE = 1000;

  private final Cluster cluster;
  private final int brokerId;
  private long nextId;
  private long blockEnd = -1;

  public ProducerIds(Cluster cluster, int brokerId) {
    this.cluster = cluster;
    this.brokerId = brokerId;
  }

  /** An id that no producer has had. Fails with {@link StoreException} if none can be reserved. */
  public CompletableFuture<Long> next() {
    long id = take();
    return id >= 0 ? completedFuture(id) : reserve().thenCompose(reserved -> next());
  }

  /** The same for a caller that cannot wait. It gives -1 if there is none, and sends for more. */
  public long poll() {
    long id = take();
    if (id < 0) {
      reserve();
    }
    return id;
  }

  private synchronized long take() {
    return isUsedUp() ? -1 : nextId++;
  }

  /** Completes when there is an id to be had, or the store has failed to give any. */
  public CompletableFuture<Boolean> whenStocked() {
    return isUsedUp() ? reserve().exceptionally(storeIsAway -> false) : completedFuture(true);
  }

  /** Takes a block, unless some of one is left. Until it is used up, the store may be away. */
  public CompletableFuture<Boolean> reserve() {
    return cluster.change((store, snapshot) -> takeBlock(store));
  }

  private synchronized boolean isUsedUp() {
    return nextId > blockEnd;
  }

  private boolean takeBlock(MetadataStore store) {
    while (isUsedUp()) {
      Node last = store.read(NodePaths.PRODUCER_ID_BLOCK);
      long start =
          last == null ? 0 : Long.parseLong(Json.parse(last.data()).get("block_end").text()) + 1;
      long end = start + BLOCK_SIZE - 1;
      String block =
          Json.print(
              Map.of(
                  "version",
                  1,
                  "broker",
                  brokerId,
                  "block_start",
                  String.valueOf(start),
                  "block_end",
                  String.valueOf(end)));
      if (store.write(List.of(Write.replacing(NodePaths.PRODUCER_ID_BLOCK, last, block)))) {
        synchronized (this) {
          nextId = start;
          blockEnd = end;
        }
      }
    }
    return true;
  }
}
