package dev.odradek.metadata.settings;

import static dev.odradek.metadata.settings.Domain.FLAG;
import static dev.odradek.metadata.settings.Domain.RATIO;
import static dev.odradek.metadata.settings.Domain.int32;
import static dev.odradek.metadata.settings.Domain.int64;
import static dev.odradek.metadata.settings.Domain.oneOf;
import static dev.odradek.metadata.settings.Domain.someOf;
import static dev.odradek.platform.UserText.quote;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every topic setting of Kafka's. A constant's name is the setting's; its arguments are the domain,
 * the default, the broker setting that replaces the default, and what it does. One with no meaning
 * is stored and shown, but has no effect.
 */
@SuppressWarnings("ImmutableEnumChecker") // Settings are records of immutable parts.
public enum TopicSetting {
  CLEANUP_POLICY(
      someOf("compact", "delete"),
      "delete",
      "log.cleanup.policy",
      "Whether old records are deleted, compacted, both or neither."),
  COMPRESSION_GZIP_LEVEL(
      int32(1, 9).orMinusOne(),
      -1,
      "compression.gzip.level",
      "The level when compression.type makes the broker use gzip."),
  COMPRESSION_LZ4_LEVEL(
      int32(1, 17),
      9,
      "compression.lz4.level",
      "The level when compression.type makes the broker use lz4."),
  COMPRESSION_TYPE(
      oneOf("uncompressed", "zstd", "lz4", "snappy", "gzip", "producer"),
      "producer",
      "compression.type",
      "The codec that batches are stored in. With producer, they stay as they were sent."),
  COMPRESSION_ZSTD_LEVEL(
      int32(-131072, 22),
      3,
      "compression.zstd.level",
      "The level when compression.type makes the broker use zstd."),
  DELETE_RETENTION_MS(
      int64(0),
      86_400_000,
      "log.cleaner.delete.retention.ms",
      "How long a tombstone stays after compaction first meets it."),
  ERRORS_DEADLETTERQUEUE_GROUP_ENABLE(FLAG, false, null),
  FILE_DELETE_DELAY_MS(int64(0), 60_000, "log.segment.delete.delay.ms"),
  FLUSH_MESSAGES(
      int64(1),
      Long.MAX_VALUE,
      "log.flush.interval.messages",
      "After this many records the log is synced, before the last is acknowledged."),
  FLUSH_MS(
      int64(0),
      Long.MAX_VALUE,
      "log.flush.interval.ms",
      "How soon after a write the log is synced. With 0, that is before the acknowledgement."),
  FOLLOWER_REPLICATION_THROTTLED_REPLICAS(
      Domain.REPLICAS,
      "",
      null,
      "The replicas that catch up no faster than follower.replication.throttled.rate."),
  INDEX_INTERVAL_BYTES(
      int32(0), 4096, "log.index.interval.bytes", "Bytes of records between two index entries."),
  LEADER_REPLICATION_THROTTLED_REPLICAS(
      Domain.REPLICAS,
      "",
      null,
      "The replicas that serve those who catch up no faster than leader.replication.throttled.rate."),
  LOCAL_RETENTION_BYTES(int64(-2), -2, "log.local.retention.bytes"),
  LOCAL_RETENTION_MS(int64(-2), -2, "log.local.retention.ms"),
  MAX_COMPACTION_LAG_MS(
      int64(1),
      Long.MAX_VALUE,
      "log.cleaner.max.compaction.lag.ms",
      "The age at which a record is compacted, whatever the dirty ratio."),
  MAX_DECOMPRESSED_MESSAGE_BYTES(
      int32(1),
      2_147_483_639,
      "max.decompressed.message.bytes",
      "The largest record that a compressed batch may hold, once inflated."),
  MAX_MESSAGE_BYTES(int32(0), 1_048_588, "message.max.bytes", "The largest batch, as compressed."),
  MESSAGE_TIMESTAMP_AFTER_MAX_MS(
      int64(0),
      3_600_000,
      "log.message.timestamp.after.max.ms",
      "How far a record's timestamp may lie ahead of the broker's clock."),
  MESSAGE_TIMESTAMP_BEFORE_MAX_MS(
      int64(0),
      Long.MAX_VALUE,
      "log.message.timestamp.before.max.ms",
      "How far a record's timestamp may lie behind the broker's clock."),
  MESSAGE_TIMESTAMP_TYPE(
      oneOf("CreateTime", "LogAppendTime"),
      "CreateTime",
      "log.message.timestamp.type",
      "Whether records carry the producer's time or the broker's."),
  MIN_CLEANABLE_DIRTY_RATIO(
      RATIO,
      0.5,
      "log.cleaner.min.cleanable.ratio",
      "The share of the closed segments that must be new since the last compaction."),
  MIN_COMPACTION_LAG_MS(
      int64(0),
      0,
      "log.cleaner.min.compaction.lag.ms",
      "The age below which a record is never compacted."),
  MIN_INSYNC_REPLICAS(
      int32(1),
      1,
      "min.insync.replicas",
      "In-sync replicas that acks=all needs; never more than the topic has."),
  PREALLOCATE(FLAG, false, "log.preallocate"),
  REMOTE_COPY_LAG_BYTES(int64(-1), -1, "log.remote.copy.lag.bytes"),
  REMOTE_COPY_LAG_MS(int64(-1), 0, "log.remote.copy.lag.ms"),
  REMOTE_LOG_COPY_DISABLE(FLAG, false, null),
  REMOTE_LOG_DELETE_ON_DISABLE(FLAG, false, null),
  REMOTE_STORAGE_ENABLE(FLAG, false, null),
  RETENTION_BYTES(
      int64(Long.MIN_VALUE),
      -1,
      "log.retention.bytes",
      "A partition's oldest segment is deleted while the rest is this large. Negative means no limit."),
  RETENTION_MS(
      int64(-1),
      604_800_000,
      "log.retention.ms",
      "A segment is deleted when its newest record is this old. -1 means never."),
  SEGMENT_BYTES(
      int32(1 << 20), 1 << 30, "log.segment.bytes", "The size at which a new segment starts."),
  SEGMENT_INDEX_BYTES(
      int32(4),
      10 << 20,
      "log.index.size.max.bytes",
      "The size of an index at which a new segment starts."),
  SEGMENT_JITTER_MS(
      int64(0),
      0,
      "log.roll.jitter.ms",
      "The most that is taken at random off a segment's age limit."),
  SEGMENT_MS(int64(1), 604_800_000, "log.roll.ms", "The age at which a new segment starts."),
  UNCLEAN_LEADER_ELECTION_ENABLE(
      FLAG,
      false,
      "unclean.leader.election.enable",
      "Whether a replica that lacks committed records may lead, when no other is up.");

  private static final Map<String, TopicSetting> BY_KEY =
      Stream.of(values()).collect(toMap(TopicSetting::key, setting -> setting));

  private final Setting setting;
  private final @Nullable String brokerName;

  TopicSetting(Domain domain, Object defaultValue, @Nullable String brokerName) {
    this(domain, defaultValue, brokerName, "");
  }

  TopicSetting(Domain domain, Object defaultValue, @Nullable String brokerName, String meaning) {
    String key = name().toLowerCase(Locale.ROOT).replace('_', '.');
    this.setting = new Setting(key, domain, defaultValue.toString(), meaning);
    this.brokerName = brokerName;
  }

  /** The setting that clients call {@code key}. */
  public static TopicSetting named(String key) {
    TopicSetting setting = BY_KEY.get(key);
    if (setting == null) {
      throw new InvalidSettingException(
          "Unknown topic config name: "
              + quote(key)
              + ". The nearest is "
              + Spelling.nearest(key, BY_KEY.keySet())
              + ".");
    }
    return setting;
  }

  /**
   * False for a name or a value that only an older Kafka took, unless records depend on the
   * setting.
   */
  static boolean mustBeHeeded(String key, String text) {
    TopicSetting known = BY_KEY.get(key);
    if (known == null) {
      return false;
    }
    try {
      known.setting.parse(text);
      return true;
    } catch (InvalidSettingException e) {
      return Stream.of("retention", "cleanup", "compaction", "insync", "flush")
          .anyMatch(key::contains);
    }
  }

  public String key() {
    return setting.name();
  }

  public Setting setting() {
    return setting;
  }

  public boolean hasEffect() {
    return !setting.meaning().isEmpty();
  }

  /** The broker settings that give topics their default, highest precedence first. */
  public List<BrokerForm> brokerForms() {
    if (brokerName == null) {
      return List.of();
    }
    return switch (this) {
      // As in Kafka, only a topic takes 0. Typed for "no limit", it would empty all the others.
      case RETENTION_MS ->
          BrokerForm.inUnits(
              setting.within(int64(1).orMinusOne()), brokerName, MINUTES, TimeUnit.HOURS);
      case SEGMENT_MS, SEGMENT_JITTER_MS -> BrokerForm.inUnits(setting, brokerName, TimeUnit.HOURS);
      default -> BrokerForm.inUnits(setting, brokerName);
    };
  }
}
