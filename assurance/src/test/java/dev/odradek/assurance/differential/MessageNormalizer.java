package dev.odradek.assurance.differential;

import dev.odradek.integration.MessageReflection;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.DescribeQuorumResponse;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.ShareFetchResponse;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse;
import dev.odradek.protocol.wire.BufferedRecords;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.StreamSupport;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Utils;

/**
 * Turns a message into maps, lists and strings that can be compared between brokers. Ids, addresses
 * and times are masked, and show only whether they are present.
 */
record MessageNormalizer(EpisodeContext context) {
  private static final Set<String> IDS_AND_ADDRESSES =
      Set.of(
          "producerId",
          "sessionId",
          "memberId",
          "leader",
          "clusterId",
          "finalizedFeaturesEpoch",
          "host",
          "port",
          "logDir",
          "usableBytes");

  private static final Set<String> QUORUM_HISTORY_AND_LISTENER =
      Set.of("leaderEpoch", "highWatermark", "logEndOffset", "name");

  /**
   * An assignor is free in which of a subtopology's tasks a member gets, so they are only counted.
   */
  private static final Set<Class<?>> TASK_LISTS =
      Set.of(
          StreamsGroupHeartbeatRequest.TaskIds.class,
          StreamsGroupHeartbeatResponse.TaskIds.class,
          StreamsGroupHeartbeatResponse.TopicPartition.class,
          StreamsGroupDescribeResponse.TaskIds.class);

  static final String MASK = "<some>";

  Object of(Object part) {
    if (part instanceof List<?> items) {
      return items.stream().map(this::of).toList();
    }
    if (part instanceof BufferedRecords records) {
      return batchesIn(records, 0);
    }
    if (!MessageReflection.isStruct(part)) {
      return textOf(part);
    }
    Map<String, Object> fields = new LinkedHashMap<>();
    for (Field field : MessageReflection.fieldsOf(part.getClass())) {
      Object value = MessageReflection.read(field, part);
      fields.put(field.getName(), isMasked(field) ? masked(value) : of(value));
    }
    fields.remove("endpointInformationEpoch"); // A member only repeats it.
    if (part instanceof FetchResponse.PartitionData data
        && data.records() instanceof BufferedRecords records) {
      fields.put(
          "records",
          batchesIn(records, context.fetchOffsets.getOrDefault(data.partitionIndex(), 0L)));
    }
    if (TASK_LISTS.contains(part.getClass())) {
      fields.put("partitions", of(((List<?>) fields.get("partitions")).size()));
    }
    if (part instanceof ShareFetchResponse.PartitionData data) {
      fields.put("records", acquiredIn(data));
    }
    return fields;
  }

  /** Returns the acquired records. A response may hold others too, which a consumer skips. */
  private List<Map<String, Object>> acquiredIn(ShareFetchResponse.PartitionData data) {
    if (!(data.records() instanceof BufferedRecords records)) {
      return List.of();
    }
    return StreamSupport.stream(
            MemoryRecords.readableRecords(records.buffer().nioBuffer()).records().spliterator(),
            false)
        .filter(
            record ->
                data.acquiredRecords().stream()
                    .anyMatch(
                        range ->
                            range.firstOffset() <= record.offset()
                                && record.offset() <= range.lastOffset()))
        .map(this::recordOf)
        .toList();
  }

  private static boolean isMasked(Field field) {
    return IDS_AND_ADDRESSES.contains(field.getName())
        || (field.getDeclaringClass().getEnclosingClass() == DescribeQuorumResponse.class
            && QUORUM_HISTORY_AND_LISTENER.contains(field.getName()));
  }

  private String masked(Object value) {
    String text = textOf(value);
    boolean isNone = Set.of("null", "''", "-1").contains(text) || Integer.valueOf(0).equals(value);
    return isNone || text.matches("'(ann|bob|e\\d+-[a-z !]+)'")
        ? text
        : MASK; // These ids were chosen by the sender, so both brokers must return them.
  }

  private String textOf(Object value) {
    if (value instanceof Uuid id) {
      return id.equals(Uuid.ZERO)
          ? "<no id>"
          : context.topics().stream()
              .filter(name -> id.equals(context.topicIds.get(name)))
              .map(name -> "<id of " + name + ">")
              .findAny()
              .orElse("<id>");
    }
    if (value instanceof Long time
        && time >= EpisodeContext.RUN_START_MS
        && time <= System.currentTimeMillis()) {
      return "<time>";
    }
    if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    }
    return value instanceof String text ? "'" + text + "'" : String.valueOf(value);
  }

  /**
   * Decodes records with Apache Kafka's client. Messages of the old formats are listed one by one,
   * without those before {@code askedOffset}, which a consumer would skip.
   */
  private List<Object> batchesIn(BufferedRecords records, long askedOffset) {
    List<Object> batches = new ArrayList<>();
    try {
      for (RecordBatch batch :
          MemoryRecords.readableRecords(records.buffer().nioBuffer()).batches()) {
        batch.ensureValid();
        if (batch.magic() < RecordBatch.MAGIC_VALUE_V2) {
          StreamSupport.stream(batch.spliterator(), false)
              .filter(record -> record.offset() >= askedOffset)
              .forEach(record -> batches.add(messageOf(batch, record)));
          continue;
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("lastOffset", of(batch.lastOffset()));
        fields.put("magic", of(batch.magic()));
        fields.put("codec", of(batch.compressionType()));
        fields.put("maxTimestamp", of(batch.maxTimestamp()));
        fields.put(
            batch.isControlBatch() ? "markerTimestampType" : "timestampType",
            of(batch.timestampType()));
        fields.put("leaderEpoch", of(batch.partitionLeaderEpoch()));
        fields.put("producerId", masked(batch.producerId()));
        fields.put("producerEpoch", of(batch.producerEpoch()));
        fields.put("baseSequence", of(batch.baseSequence()));
        fields.put("isTransactional", of(batch.isTransactional()));
        fields.put("isControl", of(batch.isControlBatch()));
        fields.put(
            "records",
            StreamSupport.stream(batch.spliterator(), false).map(this::recordOf).toList());
        batches.add(fields);
      }
    } catch (KafkaException | IllegalArgumentException unreadable) {
      batches.add(unreadable.toString());
    }
    return batches;
  }

  private Map<String, Object> messageOf(RecordBatch wrapper, Record record) {
    Map<String, Object> fields = recordOf(record);
    fields.put("magic", of(wrapper.magic()));
    fields.put("codec", of(wrapper.compressionType()));
    fields.put("timestampType", of(wrapper.timestampType()));
    return fields;
  }

  private Map<String, Object> recordOf(Record record) {
    return new TreeMap<>(
        Map.of(
            "offset", of(record.offset()),
            "timestamp", of(record.timestamp()),
            "key", of(Utils.toNullableArray(record.key())),
            "value", of(Utils.toNullableArray(record.value())),
            "headers", Arrays.toString(record.headers())));
  }
}
