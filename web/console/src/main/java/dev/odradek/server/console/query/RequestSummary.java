package dev.odradek.server.console.query;

import dev.odradek.server.json.SchemaName;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka request and its outcome, described in plain words. Topics and groups that the principal
 * may not describe are left out.
 */
@SchemaName("Exchanged")
public record RequestSummary(
    long timestamp,
    String api,
    int version,
    String summary,
    long tookMicros,
    @Nullable String error,
    @Nullable String explanation) {}
