package dev.odradek.server.network;

import dev.odradek.server.access.Authorizer;
import dev.odradek.server.access.Quotas;
import dev.odradek.server.api.Arrivals;
import dev.odradek.server.api.DispatchTable;
import dev.odradek.server.api.ProduceWindow;
import dev.odradek.server.traffic.Traffic;

/** What a broker offers on every connection. */
public record Service(
    DispatchTable table,
    Arrivals arrivals,
    Traffic traffic,
    Authorizer authorizer,
    Quotas quotas,
    ProduceWindow produceWindow) {}
