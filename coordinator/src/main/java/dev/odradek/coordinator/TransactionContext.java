package dev.odradek.coordinator;

import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * What every shard of transactions works with.
 *
 * @param newProducerIds gives a producer id that was never used, or -1 if there is none for now
 * @param executor go on after a wait. The thread that ends it may hold the lock of a shard of
 *     groups
 */
public record TransactionContext(
    TxnMarkerSender markerSender, LongSupplier newProducerIds, Executor executor) {}
