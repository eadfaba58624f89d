package dev.odradek.server.api.transaction;

import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.server.api.HandlerDependencies;
import dev.odradek.server.api.MetadataBarrier;
import dev.odradek.server.api.topic.AutoTopicCreation;
import dev.odradek.server.request.Route;
import java.util.List;

/**
 * The routes of the APIs for transactions. InitProducerId is with the produce APIs, and
 * TxnOffsetCommit with the group APIs.
 */
public final class TransactionRoutes {
  private TransactionRoutes() {}

  public static List<Route<?>> of(
      HandlerDependencies broker,
      AutoTopicCreation autoTopicCreation,
      TxnPartitionAdder partitionAdder,
      TxnMarkerWriter markerWriter) {
    MetadataBarrier barrier = broker.barrier();
    TransactionCoordinator transactions = broker.transactions();
    var addPartitions = new AddPartitionsToTxnHandler(partitionAdder);
    return List.of(
        barrier.when(ApiKey.ADD_PARTITIONS_TO_TXN, addPartitions::seemsMisdirected, addPartitions),
        new Route<>(
            ApiKey.ADD_OFFSETS_TO_TXN, new AddOffsetsToTxnHandler(transactions, autoTopicCreation)),
        new Route<>(ApiKey.END_TXN, new EndTxnHandler(transactions)),
        new Route<>(ApiKey.WRITE_TXN_MARKERS, new WriteTxnMarkersHandler(markerWriter)),
        barrier.always(ApiKey.DESCRIBE_TRANSACTIONS, new DescribeTransactionsHandler(transactions)),
        barrier.always(
            ApiKey.LIST_TRANSACTIONS,
            new ListTransactionsHandler(transactions, broker.clock(), broker.workers())));
  }
}
