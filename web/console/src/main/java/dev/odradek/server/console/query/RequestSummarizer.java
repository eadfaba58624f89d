package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.Cluster;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.metrics.RequestLogEntry;
import dev.odradek.server.metrics.RequestMetrics;
import java.util.stream.Stream;

/** Turns an entry of the request log into the {@link RequestSummary} that a principal may see. */
public record RequestSummarizer(Cluster cluster, RequestMetrics requestMetrics) {
  RequestSummary summarize(RequestLogEntry entry, Permissions permissions) {
    String topic = entry.topicIn(cluster.snapshot());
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
        requestMetrics.wallMsAt(entry.endNanos()),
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
