package dev.odradek.coordinator;

import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * What every shard of transactions works with.
 *
 * @param freshIds gives a producer id that was never used, or -1 if there is none for now
 * @param threads go on after a wait. The thread that ends it may hold the lock of a shard of groups
 */
public record TransactionTools(MarkerPost post, LongSupplier freshIds, Executor threads) {}
