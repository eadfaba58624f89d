package dev.odradek.coordinator.runtime;

import dev.odradek.platform.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * What the broker provides to a coordinator.
 *
 * @param heapBytes this broker's share of the heap
 * @param background the executor that loads shards
 * @param latestMetadata completes once the coordinator has been given a snapshot with every
 *     metadata change that was written before the call. It fails while the metadata store is
 *     unreachable
 */
public record CoordinatorContext(
    int brokerId,
    long heapBytes,
    CoordinatorLog.Opener logs,
    Clock clock,
    Executor background,
    Supplier<CompletableFuture<?>> latestMetadata) {}
