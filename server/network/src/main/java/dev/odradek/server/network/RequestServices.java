package dev.odradek.server.network;

import dev.odradek.server.authorizer.Authorizer;
import dev.odradek.server.metrics.RequestMetrics;
import dev.odradek.server.quota.ClientQuotaManager;
import dev.odradek.server.request.AdvertisedListenerCheck;
import dev.odradek.server.request.DispatchTable;
import dev.odradek.server.request.ProduceWindow;

/** The parts of a broker that every connection uses to serve its requests. */
public record RequestServices(
    DispatchTable dispatchTable,
    AdvertisedListenerCheck advertisedListenerCheck,
    RequestMetrics requestMetrics,
    Authorizer authorizer,
    ClientQuotaManager quotaManager,
    ProduceWindow produceWindow) {}
