package dev.odradek.server.traffic;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.Outline;
import org.jspecify.annotations.Nullable;

/**
 * One answered request, with one of the things that it named or, if it failed, what it failed on.
 * It keeps nothing large.
 */
public final class Call implements Outline {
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
  private boolean isSettled;
  private boolean namesOthers;

  private Call(ApiKey api, int version, long startNanos) {
    this.api = api;
    this.version = (short) version;
    this.startNanos = startNanos;
  }

  static Call of(ApiKey api, int version, Message request, Message response, long startNanos) {
    var call = new Call(api, version, startNanos);
    response.outline(call);
    call.isSettled = call.namesTopic();
    if (api != ApiKey.PRODUCE) { // Its response names all that it does.
      request.outline(call);
    }
    return call;
  }

  /** Call it before another thread can see the call. */
  void end(long nowNanos) {
    endNanos = nowNanos;
  }

  boolean countsLike(Call other) {
    return api == other.api && error == other.error && startNanos == other.startNanos;
  }

  static String shortened(String text) {
    return text.length() <= MAX_TEXT_LENGTH ? text : text.substring(0, MAX_TEXT_LENGTH) + "…";
  }

  private boolean namesTopic() {
    return !topic.isEmpty() || !topicId.equals(Uuid.ZERO);
  }

  @Override
  public void topic(@Nullable String name) {
    if (!isSettled) {
      namesOthers |= namesTopic();
      topic = name == null ? "" : shortened(name);
      topicId = Uuid.ZERO;
      partition = NO_PARTITION;
    }
  }

  @Override
  public void topicId(Uuid id) {
    if (!isSettled) {
      namesOthers |= !topicId.equals(Uuid.ZERO);
      topicId = id;
    }
  }

  @Override
  public void partition(int index) {
    if (!isSettled && api != ApiKey.METADATA) { // That asks about whole topics.
      namesOthers |= partition != NO_PARTITION;
      partition = index;
    }
  }

  @Override
  public void group(String id) {
    group = group.isEmpty() ? shortened(id) : group;
  }

  @Override
  public void error(ErrorCode next) {
    if (error == NONE && next != NONE) {
      error = next;
      isSettled = true;
    }
  }

  @Override
  public void message(String text) {
    message = error != NONE && message == null && !text.isEmpty() ? shortened(text) : message;
  }

  boolean repeats(Call other) {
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

  public long tookNanos() {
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
  public boolean namesOthers() {
    return namesOthers;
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
