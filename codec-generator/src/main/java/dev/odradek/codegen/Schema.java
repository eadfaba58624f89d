package dev.odradek.codegen;

import org.jspecify.annotations.Nullable;

/**
 * A request, a response or a stored record.
 *
 * @param apiKey null unless it is a request or response
 * @param versions from 0, as we also serve what Kafka has dropped, to the last stable version
 */
record Schema(Struct body, @Nullable Integer apiKey, Versions versions, Versions flexible) {}
