package dev.odradek.server.metrics;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.MessageVisitor;
import org.jspecify.annotations.Nullable;

/**
 * A summary of one completed request: its API, its timing, its first error, and one topic,
 * partition and group that it named. If it failed, the topic and partition are those of the first
 * error.
 *
 * <p>It fills itself in by visiting the response and then the request. It keeps no reference to
 * either and truncates all text, so its size is bounded.
 */
public final class RequestLogEntry implements MessageVisitor {
  public static final int NO_PARTITION = -1;
  private static final int MAX_TEXT_LENGTH = 300;

  private final ApiKey api;
  private final short version;
  private final long startNanos;
  private long endNanos;
  private String topic = "";
  private Uuid topicId = Uuid.ZERO;
  private int partition = NO_PARTITION;
  private String group = "";
  private ErrorCode error = NONE;
  private @Nullable String message;
  private boolean isResourceChosen;
  private boolean hasOtherResources;

  private RequestLogEntry(ApiKey api, int version, long startNanos) {
    this.api = api;
    this.version = (short) version;
    this.startNanos = startNanos;
  }

  static RequestLogEntry of(
      ApiKey api, int version, Message request, Message response, long startNanos) {
    var logEntry = new RequestLogEntry(api, version, startNanos);
    response.accept(logEntry);
    logEntry.isResourceChosen = logEntry.hasTopic();
    if (api != ApiKey.PRODUCE) { // A Produce response names every partition of its request.
      request.accept(logEntry);
    }
    return logEntry;
  }

  /** Sets the end time. Call it before the entry is published to other threads. */
  void end(long nowNanos) {
    endNanos = nowNanos;
  }

  /** Returns true if both entries of one flush add the same to the same metrics. */
  boolean hasSameMetricsAs(RequestLogEntry other) {
    return api == other.api && error == other.error && startNanos == other.startNanos;
  }

  static String truncate(String text) {
    return text.length() <= MAX_TEXT_LENGTH ? text : text.substring(0, MAX_TEXT_LENGTH) + "…";
  }

  private boolean hasTopic() {
    return !topic.isEmpty() || !topicId.equals(Uuid.ZERO);
  }

  @Override
  public void topic(@Nullable String name) {
    if (!isResourceChosen) {
      hasOtherResources |= hasTopic();
      topic = name == null ? "" : truncate(name);
      topicId = Uuid.ZERO;
      partition = NO_PARTITION;
    }
  }

  @Override
  public void topicId(Uuid id) {
    if (!isResourceChosen) {
      hasOtherResources |= !topicId.equals(Uuid.ZERO);
      topicId = id;
    }
  }

  @Override
  public void partition(int index) {
    if (!isResourceChosen && api != ApiKey.METADATA) { // A Metadata request is about whole topics.
      hasOtherResources |= partition != NO_PARTITION;
      partition = index;
    }
  }

  @Override
  public void group(String id) {
    group = group.isEmpty() ? truncate(id) : group;
  }

  @Override
  public void error(ErrorCode next) {
    if (error == NONE && next != NONE) {
      error = next;
      isResourceChosen = true;
    }
  }

  @Override
  public void message(String text) {
    message = error != NONE && message == null && !text.isEmpty() ? truncate(text) : message;
  }

  boolean isSameFailureAs(RequestLogEntry other) {
    return api == other.api
        && error == other.error
        && topic.equals(other.topic)
        && topicId.equals(other.topicId)
        && group.equals(other.group);
  }

  public ApiKey api() {
    return api;
  }

  public int version() {
    return version;
  }

  /** Returns when the response was flushed, by the monotonic clock. */
  public long endNanos() {
    return endNanos;
  }

  public long durationNanos() {
    return endNanos - startNanos;
  }

  /**
   * Returns the topic's name, or an empty string if the request named no topic or used an unknown
   * topic id.
   */
  public String topicIn(ClusterSnapshot cluster) {
    Topic known = cluster.topic(topicId);
    return known == null ? topic : known.name();
  }

  public int partition() {
    return partition;
  }

  /** Returns true if the request was seen to name other topics or partitions too. */
  public boolean hasOtherResources() {
    return hasOtherResources;
  }

  public String group() {
    return group;
  }

  public ErrorCode error() {
    return error;
  }

  public @Nullable String message() {
    return message;
  }
}
