package dev.odradek.assurance.differential;

import dev.odradek.compat.WireClient;
import dev.odradek.integration.MessageReflection;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatRequest;
import dev.odradek.protocol.message.ShareGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.wire.Message;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a valid request nearly valid, by setting one of its fields to an edge value. */
final class RequestMutator {
  /**
   * These fields are never mutated, because the response would then depend on timing, or on how a
   * broker numbers its changes.
   */
  private static final Set<String> TIMING_FIELDS =
      Set.of(
          "timeoutMs",
          "maxWaitMs",
          "rebalanceTimeoutMs",
          "retentionTimeMs",
          "commitTimestamp",
          "durationFilter",
          "endpointInformationEpoch",
          "subscribedTopicRegex");

  private static final int ATTEMPTS = 10;

  private record Slot(String path, Object struct, Field field) {
    void set(Object value) {
      try {
        field.set(struct, value);
      } catch (IllegalAccessException e) {
        throw new LinkageError(path, e);
      }
    }
  }

  private final EpisodeContext context;

  RequestMutator(EpisodeContext context) {
    this.context = context;
  }

  /**
   * Mutates the request and describes the change. Returns an empty string if it found no field that
   * this version encodes.
   */
  String mutate(Message request, int version) {
    byte[] original = WireClient.body(request, version);
    List<Slot> slots = slotsIn("", request).toList();
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      Slot slot = context.pick(slots);
      Object before = MessageReflection.read(slot.field, slot.struct);
      Object after = context.pick(edgeValuesOf(slot.field, before));
      slot.set(after);
      if (changesEncoding(request, version, original)) {
        return slot.path
            + "="
            + (after instanceof List<?> items
                ? items.size() + " items"
                : new MessageNormalizer(context).of(after));
      }
      slot.set(before);
    }
    return "";
  }

  private static boolean changesEncoding(Message request, int version, byte[] original) {
    try {
      return !Arrays.equals(WireClient.body(request, version), original);
    } catch (RuntimeException noNullInThisVersion) {
      return false;
    }
  }

  private static Stream<Slot> slotsIn(String path, Object part) {
    if (part instanceof List<?> items) {
      return items.stream().flatMap(item -> slotsIn(path, item));
    }
    if (!MessageReflection.isStruct(part)) {
      return Stream.of();
    }
    return MessageReflection.fieldsOf(part.getClass()).stream()
        .filter(field -> !TIMING_FIELDS.contains(field.getName()))
        .filter(field -> !(isJoin(part) && field.getName().equals("memberId")))
        .map(field -> new Slot(path + "." + field.getName(), part, field))
        .flatMap(
            slot ->
                Stream.concat(
                    Stream.of(slot), slotsIn(slot.path, MessageReflection.read(slot.field, part))));
  }

  /** A join under another id would add a member, with which several assignments are correct. */
  private static boolean isJoin(Object part) {
    return (part instanceof ConsumerGroupHeartbeatRequest consumer && consumer.memberEpoch() == 0)
        || (part instanceof ShareGroupHeartbeatRequest share && share.memberEpoch() == 0)
        || (part instanceof StreamsGroupHeartbeatRequest streams && streams.memberEpoch() == 0);
  }

  private List<Object> edgeValuesOf(Field field, Object value) {
    List<Object> edges = new ArrayList<>();
    if (value instanceof Number number) {
      edgeValuesOf(field.getName(), number.longValue())
          .forEach(edge -> edges.add(sized(number, edge)));
    } else if (value instanceof Boolean flag) {
      edges.add(!flag);
    } else if (value instanceof List<?> items && !items.isEmpty()) {
      edges.addAll(
          List.of(List.of(), Stream.concat(items.stream(), items.stream().limit(1)).toList()));
    } else if (field.getType() == List.class) {
      edges.add(List.of());
    } else if (field.getType() == String.class) {
      edges.addAll(List.of("", context.prefix + "unknown", context.prefix + "bad name!"));
    } else if (value instanceof Uuid) {
      edges.addAll(List.of(Uuid.ZERO, EpisodeContext.UNKNOWN_ID));
    } else if (value instanceof byte[]) {
      edges.addAll(List.of(new byte[0], new byte[] {-1}));
    } else {
      edges.add(value);
    }
    if (field.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
      edges.add(null);
    }
    return edges;
  }

  private static List<Long> edgeValuesOf(String name, long value) {
    return switch (name) {
      // A neighbour of a real id may be real on one side only.
      case "producerId", "v3AndBelowProducerId", "sessionId" -> List.of(-1L, 999_999_999L);
      case "transactionTimeoutMs", "sessionTimeoutMs" -> List.of(-1L, 0L, (long) Integer.MAX_VALUE);
      case "count", "numPartitions" -> List.of(-2L, -1L, 0L, 1L, value + 1);
      default -> List.of(-2L, -1L, 0L, value - 1, value + 1, 100L);
    };
  }

  private static Object sized(Number like, long value) {
    return Map.<Class<?>, Object>of(
            Byte.class,
            (byte) value,
            Short.class,
            (short) value,
            Integer.class,
            (int) value,
            Long.class,
            value,
            Double.class,
            (double) value)
        .get(like.getClass());
  }
}
