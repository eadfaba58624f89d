package dev.odradek.coordinator.streams;

import static java.util.stream.Collectors.joining;

import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse.Status;
import java.util.Collection;

/** What a successful heartbeat's response can say about the group or the member. */
public enum StreamsStatus {
  STALE_TOPOLOGY(0),
  MISSING_SOURCE_TOPICS(1),
  INCORRECTLY_PARTITIONED_TOPICS(2),
  MISSING_INTERNAL_TOPICS(3),
  SHUTDOWN_APPLICATION(4),
  ASSIGNMENT_DELAYED(5),
  MISSING_CLIENT_TAGS(6);

  private static final int MAX_LISTED = 10;

  private final byte code;

  StreamsStatus(int code) {
    this.code = (byte) code;
  }

  public Status withDetail(String detail) {
    return new Status().statusCode(code).statusDetail(detail);
  }

  public boolean matches(Status status) {
    return status.statusCode() == code;
  }

  /** Lists the first few items, so that a status stays within the size of a protocol string. */
  public static String listOf(Collection<?> items) {
    return items.stream().limit(MAX_LISTED).map(String::valueOf).collect(joining(", "))
        + (items.size() > MAX_LISTED ? " and " + (items.size() - MAX_LISTED) + " more" : "");
  }
}
