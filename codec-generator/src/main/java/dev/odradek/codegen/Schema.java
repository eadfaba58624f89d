package dev.odradek.codegen;

import org.jspecify.annotations.Nullable;

/**
 * The schema of a request, a response or a stored record.
 *
 * @param apiKey null for a stored record
 * @param versions from 0, because versions that Kafka has dropped are still served, to the last
 *     stable version
 */
record Schema(Struct body, @Nullable Integer apiKey, Versions versions, Versions flexible) {}
