package dev.odradek.replica;

import static dev.odradek.metadata.settings.TopicSetting.COMPRESSION_GZIP_LEVEL;
import static dev.odradek.metadata.settings.TopicSetting.COMPRESSION_LZ4_LEVEL;
import static dev.odradek.metadata.settings.TopicSetting.COMPRESSION_TYPE;
import static dev.odradek.metadata.settings.TopicSetting.COMPRESSION_ZSTD_LEVEL;
import static dev.odradek.metadata.settings.TopicSetting.DELETE_RETENTION_MS;
import static dev.odradek.metadata.settings.TopicSetting.FLUSH_MESSAGES;
import static dev.odradek.metadata.settings.TopicSetting.FLUSH_MS;
import static dev.odradek.metadata.settings.TopicSetting.INDEX_INTERVAL_BYTES;
import static dev.odradek.metadata.settings.TopicSetting.MAX_COMPACTION_LAG_MS;
import static dev.odradek.metadata.settings.TopicSetting.MAX_DECOMPRESSED_MESSAGE_BYTES;
import static dev.odradek.metadata.settings.TopicSetting.MAX_MESSAGE_BYTES;
import static dev.odradek.metadata.settings.TopicSetting.MESSAGE_TIMESTAMP_AFTER_MAX_MS;
import static dev.odradek.metadata.settings.TopicSetting.MESSAGE_TIMESTAMP_BEFORE_MAX_MS;
import static dev.odradek.metadata.settings.TopicSetting.MIN_CLEANABLE_DIRTY_RATIO;
import static dev.odradek.metadata.settings.TopicSetting.MIN_COMPACTION_LAG_MS;
import static dev.odradek.metadata.settings.TopicSetting.MIN_INSYNC_REPLICAS;
import static dev.odradek.metadata.settings.TopicSetting.RETENTION_BYTES;
import static dev.odradek.metadata.settings.TopicSetting.RETENTION_MS;
import static dev.odradek.metadata.settings.TopicSetting.SEGMENT_BYTES;
import static dev.odradek.metadata.settings.TopicSetting.SEGMENT_INDEX_BYTES;
import static dev.odradek.metadata.settings.TopicSetting.SEGMENT_JITTER_MS;
import static dev.odradek.metadata.settings.TopicSetting.SEGMENT_MS;

import dev.odradek.log.CleanupPolicy;
import dev.odradek.log.LogSettings;
import dev.odradek.metadata.settings.TopicSetting;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.protocol.compression.Codec;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchRules;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A topic's settings, in the forms that a partition needs. */
public record PartitionSettings(
    BatchRules batchRules,
    LogSettings log,
    CleanupPolicy cleanup,
    boolean hasRetention,
    int minIsr,
    Set<String> throttledLeaders,
    Set<String> throttledFollowers) {
  private static final long NO_LIMIT = -1;

  static PartitionSettings of(TopicSettings topic) {
    return new PartitionSettings(
        new BatchRules(
            topic.int32(MAX_MESSAGE_BYTES),
            topic.int32(MAX_DECOMPRESSED_MESSAGE_BYTES),
            topic.isCompacted(),
            topic.hasLogAppendTime(),
            topic.int64(MESSAGE_TIMESTAMP_BEFORE_MAX_MS),
            topic.int64(MESSAGE_TIMESTAMP_AFTER_MAX_MS),
            codec(topic)),
        new LogSettings(
            topic.int32(SEGMENT_BYTES),
            topic.int64(SEGMENT_MS),
            topic.int64(SEGMENT_JITTER_MS),
            topic.int32(SEGMENT_INDEX_BYTES),
            topic.int32(INDEX_INTERVAL_BYTES),
            topic.int64(FLUSH_MESSAGES),
            topic.int64(FLUSH_MS)),
        new CleanupPolicy(
            topic.hasRetention() ? topic.int64(RETENTION_MS) : NO_LIMIT,
            topic.hasRetention() ? topic.int64(RETENTION_BYTES) : NO_LIMIT,
            topic.isCompacted(),
            topic.ratio(MIN_CLEANABLE_DIRTY_RATIO),
            topic.int64(MIN_COMPACTION_LAG_MS),
            topic.int64(MAX_COMPACTION_LAG_MS),
            topic.int64(DELETE_RETENTION_MS)),
        topic.hasRetention(),
        topic.int32(MIN_INSYNC_REPLICAS),
        topic.items(TopicSetting.LEADER_REPLICATION_THROTTLED_REPLICAS),
        topic.items(TopicSetting.FOLLOWER_REPLICATION_THROTTLED_REPLICAS));
  }

  private static @Nullable Codec codec(TopicSettings topic) {
    return switch (topic.text(COMPRESSION_TYPE)) {
      case "uncompressed" -> Codec.usual(Compression.NONE);
      case "snappy" -> Codec.usual(Compression.SNAPPY);
      case "gzip" -> new Codec(Compression.GZIP, topic.int32(COMPRESSION_GZIP_LEVEL));
      case "lz4" -> new Codec(Compression.LZ4, topic.int32(COMPRESSION_LZ4_LEVEL));
      case "zstd" -> new Codec(Compression.ZSTD, topic.int32(COMPRESSION_ZSTD_LEVEL));
      default -> null;
    };
  }
}
