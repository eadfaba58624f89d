package dev.odradek.metadata.config;

import static dev.odradek.metadata.config.ConfigType.BOOLEAN;
import static dev.odradek.metadata.config.ConfigType.RATIO;
import static dev.odradek.metadata.config.ConfigType.THROTTLED_REPLICAS;
import static dev.odradek.metadata.config.ConfigType.int32;
import static dev.odradek.metadata.config.ConfigType.int32OrMinusOne;
import static dev.odradek.metadata.config.ConfigType.int64;
import static dev.odradek.metadata.config.ConfigType.oneOf;
import static dev.odradek.metadata.config.ConfigType.someOf;
import static dev.odradek.platform.Sanitizer.quote;
import static java.util.Map.entry;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Declares every topic config key of Kafka's, and the broker keys that give each its default. A key
 * without documentation is stored and shown, but has no effect.
 */
public final class TopicConfigKeys {
  /**
   * The smallest segment that Kafka 3 allows. Tests of retention and compaction need small ones.
   */
  public static final int MIN_SEGMENT_BYTES = 14;

  private static final ConfigDef DEF = new ConfigDef();

  public static final ConfigKey<List<String>> CLEANUP_POLICY =
      DEF.define(
          "cleanup.policy",
          someOf("compact", "delete"),
          "delete",
          "Whether old records are deleted, compacted, both or neither.");
  public static final ConfigKey<Integer> COMPRESSION_GZIP_LEVEL =
      DEF.define(
          "compression.gzip.level",
          int32OrMinusOne(1, 9),
          -1,
          "The level when compression.type makes the broker use gzip.");
  public static final ConfigKey<Integer> COMPRESSION_LZ4_LEVEL =
      DEF.define(
          "compression.lz4.level",
          int32(1, 17),
          9,
          "The level when compression.type makes the broker use lz4.");
  public static final ConfigKey<String> COMPRESSION_TYPE =
      DEF.define(
          "compression.type",
          oneOf("uncompressed", "zstd", "lz4", "snappy", "gzip", "producer"),
          "producer",
          "The codec that batches are stored in. With producer, they stay as they were sent.");
  public static final ConfigKey<Integer> COMPRESSION_ZSTD_LEVEL =
      DEF.define(
          "compression.zstd.level",
          int32(-131072, 22),
          3,
          "The level when compression.type makes the broker use zstd.");
  public static final ConfigKey<Long> DELETE_RETENTION_MS =
      DEF.define(
          "delete.retention.ms",
          int64(0),
          86_400_000,
          "How long a tombstone stays after compaction first meets it.");
  public static final ConfigKey<Boolean> ERRORS_DEADLETTERQUEUE_GROUP_ENABLE =
      DEF.define(
          "errors.deadletterqueue.group.enable",
          BOOLEAN,
          false,
          "Whether share groups may use the topic as their dead-letter topic.");
  public static final ConfigKey<Long> FILE_DELETE_DELAY_MS =
      DEF.define("file.delete.delay.ms", int64(0), 60_000, "");
  public static final ConfigKey<Long> FLUSH_MESSAGES =
      DEF.define(
          "flush.messages",
          int64(1),
          Long.MAX_VALUE,
          "After this many records the log is synced, before the last is acknowledged.");
  public static final ConfigKey<Long> FLUSH_MS =
      DEF.define(
          "flush.ms",
          int64(0),
          Long.MAX_VALUE,
          "How soon after a write the log is synced. With 0, that is before the acknowledgement.");
  public static final ConfigKey<List<String>> FOLLOWER_REPLICATION_THROTTLED_REPLICAS =
      DEF.define(
          "follower.replication.throttled.replicas",
          THROTTLED_REPLICAS,
          "",
          "The replicas that catch up no faster than follower.replication.throttled.rate.");
  public static final ConfigKey<Integer> INDEX_INTERVAL_BYTES =
      DEF.define(
          "index.interval.bytes", int32(0), 4096, "Bytes of records between two index entries.");
  public static final ConfigKey<List<String>> LEADER_REPLICATION_THROTTLED_REPLICAS =
      DEF.define(
          "leader.replication.throttled.replicas",
          THROTTLED_REPLICAS,
          "",
          "The replicas that, as leaders, send to followers outside the ISR no faster than leader.replication.throttled.rate.");
  public static final ConfigKey<Long> LOCAL_RETENTION_BYTES =
      DEF.define("local.retention.bytes", int64(-2), -2, "");
  public static final ConfigKey<Long> LOCAL_RETENTION_MS =
      DEF.define("local.retention.ms", int64(-2), -2, "");
  public static final ConfigKey<Long> MAX_COMPACTION_LAG_MS =
      DEF.define(
          "max.compaction.lag.ms",
          int64(1),
          Long.MAX_VALUE,
          "The age at which a record is compacted, whatever the dirty ratio.");
  public static final ConfigKey<Integer> MAX_DECOMPRESSED_MESSAGE_BYTES =
      DEF.define(
          "max.decompressed.message.bytes",
          int32(1),
          2_147_483_639,
          "The largest record that a compressed batch may hold, once inflated.");
  public static final ConfigKey<Integer> MAX_MESSAGE_BYTES =
      DEF.define("max.message.bytes", int32(0), 1_048_588, "The largest batch, as compressed.");
  public static final ConfigKey<Long> MESSAGE_TIMESTAMP_AFTER_MAX_MS =
      DEF.define(
          "message.timestamp.after.max.ms",
          int64(0),
          3_600_000,
          "How far a record's timestamp may lie ahead of the broker's clock.");
  public static final ConfigKey<Long> MESSAGE_TIMESTAMP_BEFORE_MAX_MS =
      DEF.define(
          "message.timestamp.before.max.ms",
          int64(0),
          Long.MAX_VALUE,
          "How far a record's timestamp may lie behind the broker's clock.");
  public static final ConfigKey<String> MESSAGE_TIMESTAMP_TYPE =
      DEF.define(
          "message.timestamp.type",
          oneOf("CreateTime", "LogAppendTime"),
          "CreateTime",
          "Whether records carry the producer's time or the broker's.");
  public static final ConfigKey<Double> MIN_CLEANABLE_DIRTY_RATIO =
      DEF.define(
          "min.cleanable.dirty.ratio",
          RATIO,
          0.5,
          "The share of the closed segments that must be new since the last compaction.");
  public static final ConfigKey<Long> MIN_COMPACTION_LAG_MS =
      DEF.define(
          "min.compaction.lag.ms", int64(0), 0, "The age below which a record is never compacted.");
  public static final ConfigKey<Integer> MIN_INSYNC_REPLICAS =
      DEF.define(
          "min.insync.replicas",
          int32(1),
          1,
          "In-sync replicas that acks=all needs; never more than the topic has.");
  public static final ConfigKey<Boolean> PREALLOCATE =
      DEF.define("preallocate", BOOLEAN, false, "");
  public static final ConfigKey<Long> REMOTE_COPY_LAG_BYTES =
      DEF.define("remote.copy.lag.bytes", int64(-1), -1, "");
  public static final ConfigKey<Long> REMOTE_COPY_LAG_MS =
      DEF.define("remote.copy.lag.ms", int64(-1), 0, "");
  public static final ConfigKey<Boolean> REMOTE_LOG_COPY_DISABLE =
      DEF.define("remote.log.copy.disable", BOOLEAN, false, "");
  public static final ConfigKey<Boolean> REMOTE_LOG_DELETE_ON_DISABLE =
      DEF.define("remote.log.delete.on.disable", BOOLEAN, false, "");
  public static final ConfigKey<Boolean> REMOTE_STORAGE_ENABLE =
      DEF.define("remote.storage.enable", BOOLEAN, false, "");
  public static final ConfigKey<Long> RETENTION_BYTES =
      DEF.define(
          "retention.bytes",
          int64(Long.MIN_VALUE),
          -1,
          "A partition's oldest segment is deleted while the rest is this large. Negative means no limit.");
  public static final ConfigKey<Long> RETENTION_MS =
      DEF.define(
          "retention.ms",
          int64(-1),
          604_800_000,
          "A segment is deleted when its newest record is this old. -1 means never.");
  public static final ConfigKey<Integer> SEGMENT_BYTES =
      DEF.define(
          "segment.bytes",
          int32(MIN_SEGMENT_BYTES),
          1 << 30,
          "The size at which a new segment starts.");
  public static final ConfigKey<Integer> SEGMENT_INDEX_BYTES =
      DEF.define(
          "segment.index.bytes",
          int32(4),
          10 << 20,
          "The size of an index at which a new segment starts.");
  public static final ConfigKey<Long> SEGMENT_JITTER_MS =
      DEF.define(
          "segment.jitter.ms",
          int64(0),
          0,
          "The most that is taken at random off a segment's age limit.");
  public static final ConfigKey<Long> SEGMENT_MS =
      DEF.define("segment.ms", int64(1), 604_800_000, "The age at which a new segment starts.");
  public static final ConfigKey<Boolean> UNCLEAN_LEADER_ELECTION_ENABLE =
      DEF.define(
          "unclean.leader.election.enable",
          BOOLEAN,
          false,
          "Whether a replica that lacks committed records may lead, when no other is up.");

  /** The keys that Kafka 4.4 shows for every topic. */
  public static final List<ConfigKey<?>> ALL = DEF.keys();

  public static final ConfigKey<Integer> INTERNAL_SEGMENT_BYTES =
      DEF.define(
          "internal.segment.bytes",
          int32(1),
          null,
          "If it is set, it takes the place of segment.bytes.");

  /**
   * The keys that are shown only where they are set: Kafka's internal one, and those of Kafka 3.
   */
  public static final List<ConfigKey<?>> UNLISTED =
      List.of(
          INTERNAL_SEGMENT_BYTES,
          DEF.define("message.downconversion.enable", BOOLEAN, null, ""),
          DEF.define("message.format.version", ConfigType.STRING, null, ""),
          DEF.define("message.timestamp.difference.max.ms", int64(0), null, ""));

  /** As in Kafka, any negative time means no limit. */
  private static final ConfigType<Long> BROKER_RETENTION = ConfigType.int64Clamped(-1);

  private static final Map<ConfigKey<?>, List<ConfigSynonym>> SYNONYMS =
      Map.ofEntries(
          synonym(CLEANUP_POLICY, "log.cleanup.policy"),
          synonym(COMPRESSION_GZIP_LEVEL, "compression.gzip.level"),
          synonym(COMPRESSION_LZ4_LEVEL, "compression.lz4.level"),
          synonym(COMPRESSION_TYPE, "compression.type"),
          synonym(COMPRESSION_ZSTD_LEVEL, "compression.zstd.level"),
          synonym(DELETE_RETENTION_MS, "log.cleaner.delete.retention.ms"),
          synonym(FILE_DELETE_DELAY_MS, "log.segment.delete.delay.ms"),
          synonym(FLUSH_MESSAGES, "log.flush.interval.messages"),
          entry(
              FLUSH_MS,
              List.of(
                  new ConfigSynonym(
                      new ConfigKey<>(
                          "log.flush.interval.ms", FLUSH_MS.type(), null, FLUSH_MS.documentation()),
                      1),
                  new ConfigSynonym(FLUSH_MS.withName("log.flush.scheduler.interval.ms"), 1))),
          synonym(INDEX_INTERVAL_BYTES, "log.index.interval.bytes"),
          synonym(LOCAL_RETENTION_BYTES, "log.local.retention.bytes"),
          synonym(LOCAL_RETENTION_MS, "log.local.retention.ms"),
          synonym(MAX_COMPACTION_LAG_MS, "log.cleaner.max.compaction.lag.ms"),
          synonym(MAX_DECOMPRESSED_MESSAGE_BYTES, "max.decompressed.message.bytes"),
          synonym(MAX_MESSAGE_BYTES, "message.max.bytes"),
          synonym(MESSAGE_TIMESTAMP_AFTER_MAX_MS, "log.message.timestamp.after.max.ms"),
          synonym(MESSAGE_TIMESTAMP_BEFORE_MAX_MS, "log.message.timestamp.before.max.ms"),
          synonym(MESSAGE_TIMESTAMP_TYPE, "log.message.timestamp.type"),
          synonym(MIN_CLEANABLE_DIRTY_RATIO, "log.cleaner.min.cleanable.ratio"),
          synonym(MIN_COMPACTION_LAG_MS, "log.cleaner.min.compaction.lag.ms"),
          synonym(MIN_INSYNC_REPLICAS, "min.insync.replicas"),
          synonym(PREALLOCATE, "log.preallocate"),
          synonym(REMOTE_COPY_LAG_BYTES, "log.remote.copy.lag.bytes"),
          synonym(REMOTE_COPY_LAG_MS, "log.remote.copy.lag.ms"),
          synonym(RETENTION_BYTES, "log.retention.bytes"),
          entry(
              RETENTION_MS,
              ConfigSynonym.inUnits(
                  RETENTION_MS.withType(BROKER_RETENTION), "log.retention.ms", MINUTES, HOURS)),
          synonym(SEGMENT_BYTES, "log.segment.bytes"),
          synonym(SEGMENT_INDEX_BYTES, "log.index.size.max.bytes"),
          entry(
              SEGMENT_JITTER_MS,
              ConfigSynonym.inUnits(SEGMENT_JITTER_MS, "log.roll.jitter.ms", HOURS)),
          entry(SEGMENT_MS, ConfigSynonym.inUnits(SEGMENT_MS, "log.roll.ms", HOURS)),
          synonym(UNCLEAN_LEADER_ELECTION_ENABLE, "unclean.leader.election.enable"));

  private TopicConfigKeys() {}

  private static Map.Entry<ConfigKey<?>, List<ConfigSynonym>> synonym(
      ConfigKey<?> key, String brokerName) {
    return entry(key, List.of(new ConfigSynonym(key.withName(brokerName), 1)));
  }

  public static @Nullable ConfigKey<?> find(String name) {
    return DEF.find(name);
  }

  /** Returns the key with this name, or throws {@link ConfigException}. */
  public static ConfigKey<?> named(String name) {
    ConfigKey<?> key = DEF.find(name);
    if (key == null) {
      throw new ConfigException(
          "Unknown topic config name: "
              + quote(name)
              + "."
              + NameSuggester.suggestion(name, ALL.stream().map(ConfigKey::name).toList()));
    }
    return key;
  }

  /**
   * Returns true for a stored name or value that only an older Kafka took. A bad value of a key
   * that decides which records are kept is never ignored, because the default could lose them.
   */
  static boolean canBeIgnored(String name, String text) {
    ConfigKey<?> key = DEF.find(name);
    if (key == null) {
      return true;
    }
    try {
      key.parse(text);
      return false;
    } catch (ConfigException e) {
      return Stream.of("retention", "cleanup", "compaction", "insync", "flush")
          .noneMatch(name::contains);
    }
  }

  /** Returns the broker keys that give topics their default, highest precedence first. */
  public static List<ConfigSynonym> synonymsOf(ConfigKey<?> key) {
    return SYNONYMS.getOrDefault(key, List.of());
  }
}
