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
 * One answered request, with one of the things that it named or, if it failed, what it failed on.
 * It keeps nothing large.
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
    if (api != ApiKey.PRODUCE) { // Its response names all that it does.
      request.accept(logEntry);
    }
    return logEntry;
  }

  /** Call it before another thread can see the call. */
  void end(long nowNanos) {
    endNanos = nowNanos;
  }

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
    if (!isResourceChosen && api != ApiKey.METADATA) { // That asks about whole topics.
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

  /** By the monotonic clock. */
  public long endNanos() {
    return endNanos;
  }

  public long durationNanos() {
    return endNanos - startNanos;
  }

  /** Empty if it named none, or one by an id that no topic has. */
  public String topicIn(ClusterSnapshot cluster) {
    Topic known = cluster.topic(topicId);
    return known == null ? topic : known.name();
  }

  public int partition() {
    return partition;
  }

  /** Whether there were further topics or partitions. */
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
