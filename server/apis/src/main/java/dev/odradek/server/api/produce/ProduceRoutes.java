package dev.odradek.server.api.produce;

import static dev.odradek.server.config.BrokerConfigKeys.TRANSACTION_MAX_TIMEOUT_MS;

import dev.odradek.metadata.admin.ProducerIdManager;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.server.api.HandlerDependencies;
import dev.odradek.server.api.MetadataBarrier;
import dev.odradek.server.api.transaction.AddPartitionsToTxnVerifier;
import dev.odradek.server.request.Route;
import java.util.List;

/** The routes of Produce, InitProducerId and DescribeProducers. */
public final class ProduceRoutes {
  private ProduceRoutes() {}

  public static List<Route<?>> of(
      HandlerDependencies broker,
      ProducerIdManager producerIds,
      AddPartitionsToTxnVerifier verifier) {
    MetadataBarrier barrier = broker.barrier();
    var produce =
        new ProduceHandler(
            broker.cluster(),
            broker.replicas(),
            broker.advertisedEndpoints(),
            new ProduceTxnVerifier(verifier),
            broker.clock(),
            broker.workers(),
            new RejectedBatches(broker.clock()));
    var initProducerId =
        new InitProducerIdHandler(
            producerIds, broker.transactions(), broker.config().get(TRANSACTION_MAX_TIMEOUT_MS));
    return List.of(
        barrier.when(ApiKey.PRODUCE, produce::seemsMisdirected, produce),
        barrier.when(ApiKey.INIT_PRODUCER_ID, initProducerId::seemsMisdirected, initProducerId),
        barrier.always(ApiKey.DESCRIBE_PRODUCERS, new DescribeProducersHandler(broker.replicas())));
  }
}
