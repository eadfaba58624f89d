package dev.odradek.server.network;

import dev.odradek.server.access.Authorizer;
import dev.odradek.server.access.Quotas;
import dev.odradek.server.api.Arrivals;
import dev.odradek.server.api.DispatchTable;

/** What a broker offers on every connection. */
public record Service(
    DispatchTable table, Arrivals arrivals, Authorizer authorizer, Quotas quotas) {}
