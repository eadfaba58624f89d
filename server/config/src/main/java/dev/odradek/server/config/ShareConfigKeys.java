package dev.odradek.server.config;

import static dev.odradek.metadata.config.ConfigType.BOOLEAN;
import static dev.odradek.metadata.config.ConfigType.STRING;
import static dev.odradek.metadata.config.ConfigType.int16;
import static dev.odradek.metadata.config.ConfigType.int32;
import static dev.odradek.metadata.config.ConfigType.int32Clamped;

import dev.odradek.metadata.config.ConfigDef;
import dev.odradek.metadata.config.ConfigKey;
import java.util.List;

/** Declares the broker's config keys for share groups. */
public final class ShareConfigKeys {
  private static final ConfigDef DEF = new ConfigDef();

  public static final ConfigKey<Integer> SESSION_TIMEOUT_MS =
      DEF.define(
          "group.share.session.timeout.ms",
          int32(1),
          45_000,
          "How long a member of a share group may be silent.");
  public static final ConfigKey<Integer> MIN_SESSION_TIMEOUT_MS =
      DEF.define(
          "group.share.min.session.timeout.ms",
          int32(1),
          45_000,
          "The least share.session.timeout.ms that a group may set.");
  public static final ConfigKey<Integer> MAX_SESSION_TIMEOUT_MS =
      DEF.define(
          "group.share.max.session.timeout.ms",
          int32(1),
          60_000,
          "The most share.session.timeout.ms that a group may set.");
  public static final ConfigKey<Integer> HEARTBEAT_INTERVAL_MS =
      DEF.define(
          "group.share.heartbeat.interval.ms",
          int32(1),
          5000,
          "How often a member of a stable share group sends a heartbeat.");
  public static final ConfigKey<Integer> MIN_HEARTBEAT_INTERVAL_MS =
      DEF.define(
          "group.share.min.heartbeat.interval.ms",
          int32(1),
          5000,
          "The least share.heartbeat.interval.ms that a group may set.");
  public static final ConfigKey<Integer> MAX_HEARTBEAT_INTERVAL_MS =
      DEF.define(
          "group.share.max.heartbeat.interval.ms",
          int32(1),
          15_000,
          "The most share.heartbeat.interval.ms that a group may set.");
  public static final ConfigKey<Integer> RECORD_LOCK_DURATION_MS =
      DEF.define(
          "group.share.record.lock.duration.ms",
          int32(1),
          30_000,
          "How long a member has to acknowledge a record.");
  public static final ConfigKey<Integer> MIN_RECORD_LOCK_DURATION_MS =
      DEF.define(
          "group.share.min.record.lock.duration.ms",
          int32(1),
          15_000,
          "The least share.record.lock.duration.ms that a group may set.");
  public static final ConfigKey<Integer> MAX_RECORD_LOCK_DURATION_MS =
      DEF.define(
          "group.share.max.record.lock.duration.ms",
          int32(1),
          60_000,
          "The most share.record.lock.duration.ms that a group may set.");
  public static final ConfigKey<Integer> DELIVERY_COUNT_LIMIT =
      DEF.define(
          "group.share.delivery.count.limit",
          int32(1, Short.MAX_VALUE),
          5,
          "How often a record is delivered before it is archived.");
  public static final ConfigKey<Integer> MIN_DELIVERY_COUNT_LIMIT =
      DEF.define(
          "group.share.min.delivery.count.limit",
          int32(1, Short.MAX_VALUE),
          2,
          "The least share.delivery.count.limit that a group may set.");
  public static final ConfigKey<Integer> MAX_DELIVERY_COUNT_LIMIT =
      DEF.define(
          "group.share.max.delivery.count.limit",
          int32(1, Short.MAX_VALUE),
          10,
          "The most share.delivery.count.limit that a group may set.");
  public static final ConfigKey<Integer> PARTITION_MAX_RECORD_LOCKS =
      DEF.define(
          "group.share.partition.max.record.locks",
          int32(1, 100_000),
          2000,
          "How many offsets past its start offset a group may have in flight in one partition.");
  public static final ConfigKey<Integer> MIN_PARTITION_MAX_RECORD_LOCKS =
      DEF.define(
          "group.share.min.partition.max.record.locks",
          int32(1, 100_000),
          100,
          "The least share.partition.max.record.locks that a group may set.");
  public static final ConfigKey<Integer> MAX_PARTITION_MAX_RECORD_LOCKS =
      DEF.define(
          "group.share.max.partition.max.record.locks",
          int32(1, 100_000),
          4000,
          "The most share.partition.max.record.locks that a group may set.");
  public static final ConfigKey<Integer> MAX_SIZE =
      DEF.define("group.share.max.size", int32(1), 200, "The most members of one share group.");
  public static final ConfigKey<Integer> MAX_SHARE_SESSIONS =
      DEF.define(
          "group.share.max.share.sessions",
          int32(1),
          2000,
          "The most share sessions on one broker. A consumer has one with each broker that it reads from.");
  public static final ConfigKey<Integer> STATE_TOPIC_NUM_PARTITIONS =
      DEF.define(
          "share.coordinator.state.topic.num.partitions",
          int32(1, 10_000),
          50,
          "Partitions of __share_group_state, when it is made.");
  public static final ConfigKey<Integer> STATE_TOPIC_REPLICATION_FACTOR =
      DEF.define(
          "share.coordinator.state.topic.replication.factor",
          int16(1),
          null,
          "Replicas of __share_group_state, when it is made. By default, it gains one with each broker, up to 3.");
  public static final ConfigKey<Integer> STATE_TOPIC_MIN_ISR =
      DEF.define(
          "share.coordinator.state.topic.min.isr",
          int16(1),
          null,
          "The min.insync.replicas of __share_group_state, when it is made. By default, 2 once it has three replicas, unless the broker's is higher.");
  public static final ConfigKey<Integer> STATE_TOPIC_SEGMENT_BYTES =
      DEF.define(
          "share.coordinator.state.topic.segment.bytes",
          int32Clamped(1 << 20),
          2 << 20,
          "The segment.bytes of __share_group_state, when it is made.");
  public static final ConfigKey<Integer> WRITE_TIMEOUT_MS =
      DEF.define(
          "share.coordinator.write.timeout.ms",
          int32(1),
          5000,
          "How long storing an acknowledgement may take before it fails.");
  public static final ConfigKey<String> DEAD_LETTER_TOPIC_PREFIX =
      DEF.define(
          "errors.deadletterqueue.topic.name.prefix",
          STRING,
          "dlq.",
          "What the name of a dead-letter topic has to start with.");
  public static final ConfigKey<Boolean> AUTO_CREATE_DEAD_LETTER_TOPICS =
      DEF.define(
          "errors.deadletterqueue.auto.create.topics.enable",
          BOOLEAN,
          false,
          "Whether a share group's dead-letter topic is created when it is first needed.");

  public static final List<ConfigKey<?>> ALL = DEF.keys();

  private ShareConfigKeys() {}

  static boolean isDynamic(ConfigKey<?> key) {
    return key.equals(DEAD_LETTER_TOPIC_PREFIX) || key.equals(AUTO_CREATE_DEAD_LETTER_TOPICS);
  }
}
