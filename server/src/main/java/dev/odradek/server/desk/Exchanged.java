package dev.odradek.server.desk;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.GROUP;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.joining;

import dev.odradek.server.access.Rights;
import dev.odradek.server.json.SchemaName;
import dev.odradek.server.traffic.Call;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request and its answer, in plain words. What the guest may not see is left out. */
@SchemaName("Exchanged")
public record Exchanged(
    long timestamp,
    String api,
    int version,
    String summary,
    long tookMicros,
    @Nullable String error,
    @Nullable String explanation) {
  static Exchanged of(Call call, Desk desk, Rights rights) {
    String topic = call.topicIn(desk.cluster().snapshot());
    boolean isVisible =
        (topic.isEmpty() || rights.include(DESCRIBE, TOPIC, topic))
            && (call.group().isEmpty() || rights.include(DESCRIBE, GROUP, call.group()));
    String place =
        topic.isEmpty() || call.partition() == Call.NO_PARTITION
            ? topic
            : topic + "-" + call.partition();
    String subject =
        Stream.of(call.group().isEmpty() ? "" : "group " + call.group(), place)
            .filter(part -> !part.isEmpty())
            .collect(joining(", "));
    boolean hasFailed = call.error() != NONE;
    if (!hasFailed && !place.isEmpty() && call.namesOthers()) {
      subject += " and others";
    }
    return new Exchanged(
        desk.service().traffic().wallMsAt(call.endNanos()),
        call.api().title(),
        call.version(),
        PlainWords.describe(call.api()) + (subject.isEmpty() || !isVisible ? "" : ": " + subject),
        NANOSECONDS.toMicros(call.tookNanos()),
        hasFailed ? call.error().name() : null,
        !hasFailed
            ? null
            : isVisible && call.message() != null
                ? call.message()
                : PlainWords.explain(call.error()));
  }
}
