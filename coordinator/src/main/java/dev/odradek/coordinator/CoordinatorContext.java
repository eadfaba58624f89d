package dev.odradek.coordinator;

import dev.odradek.platform.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * What a coordinator has of its broker.
 *
 * @param heapBytes this broker's share of the heap
 * @param background loads the shards
 * @param latestMetadata completes once the coordinator has been given a snapshot with all that was
 *     written before the call. It fails while the store is away
 */
public record CoordinatorContext(
    int brokerId,
    long heapBytes,
    CoordinatorLog.Opener logs,
    Clock clock,
    Executor background,
    Supplier<CompletableFuture<?>> latestMetadata) {}
