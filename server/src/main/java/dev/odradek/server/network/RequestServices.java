package dev.odradek.server.network;

import dev.odradek.server.access.Authorizer;
import dev.odradek.server.access.ClientQuotaManager;
import dev.odradek.server.api.AdvertisedListenerCheck;
import dev.odradek.server.api.DispatchTable;
import dev.odradek.server.api.ProduceWindow;
import dev.odradek.server.traffic.RequestMetrics;

/** What a broker offers on every connection. */
public record RequestServices(
    DispatchTable dispatchTable,
    AdvertisedListenerCheck advertisedListenerCheck,
    RequestMetrics requestMetrics,
    Authorizer authorizer,
    ClientQuotaManager quotaManager,
    ProduceWindow produceWindow) {}
