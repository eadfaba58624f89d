package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.joining;

import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.json.SchemaName;
import dev.odradek.server.metrics.RequestLogEntry;
import java.util.stream.Stream;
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
    @Nullable String explanation) {
  static RequestSummary of(RequestLogEntry entry, ConsoleBackend desk, Permissions permissions) {
    String topic = entry.topicIn(desk.cluster().snapshot());
    boolean isVisible =
        (topic.isEmpty() || permissions.permits(DESCRIBE, TOPIC, topic))
            && (entry.group().isEmpty() || permissions.permits(DESCRIBE, GROUP, entry.group()));
    String topicPartition =
        topic.isEmpty() || entry.partition() == RequestLogEntry.NO_PARTITION
            ? topic
            : topic + "-" + entry.partition();
    String subject =
        Stream.of(entry.group().isEmpty() ? "" : "group " + entry.group(), topicPartition)
            .filter(part -> !part.isEmpty())
            .collect(joining(", "));
    boolean hasFailed = entry.error() != NONE;
    if (!hasFailed && !topicPartition.isEmpty() && entry.hasOtherResources()) {
      subject += " and others";
    }
    return new RequestSummary(
        desk.services().requestMetrics().wallMsAt(entry.endNanos()),
        entry.api().title(),
        entry.version(),
        ProtocolDescriptions.describe(entry.api())
            + (subject.isEmpty() || !isVisible ? "" : ": " + subject),
        NANOSECONDS.toMicros(entry.durationNanos()),
        hasFailed ? entry.error().name() : null,
        !hasFailed
            ? null
            : isVisible && entry.message() != null
                ? entry.message()
                : ProtocolDescriptions.explain(entry.error()));
  }
}
