package dev.odradek.replica;

import static dev.odradek.metadata.settings.TopicConfigKeys.COMPRESSION_GZIP_LEVEL;
import static dev.odradek.metadata.settings.TopicConfigKeys.COMPRESSION_LZ4_LEVEL;
import static dev.odradek.metadata.settings.TopicConfigKeys.COMPRESSION_TYPE;
import static dev.odradek.metadata.settings.TopicConfigKeys.COMPRESSION_ZSTD_LEVEL;
import static dev.odradek.metadata.settings.TopicConfigKeys.DELETE_RETENTION_MS;
import static dev.odradek.metadata.settings.TopicConfigKeys.FLUSH_MESSAGES;
import static dev.odradek.metadata.settings.TopicConfigKeys.FLUSH_MS;
import static dev.odradek.metadata.settings.TopicConfigKeys.INDEX_INTERVAL_BYTES;
import static dev.odradek.metadata.settings.TopicConfigKeys.MAX_COMPACTION_LAG_MS;
import static dev.odradek.metadata.settings.TopicConfigKeys.MAX_DECOMPRESSED_MESSAGE_BYTES;
import static dev.odradek.metadata.settings.TopicConfigKeys.MAX_MESSAGE_BYTES;
import static dev.odradek.metadata.settings.TopicConfigKeys.MESSAGE_TIMESTAMP_AFTER_MAX_MS;
import static dev.odradek.metadata.settings.TopicConfigKeys.MESSAGE_TIMESTAMP_BEFORE_MAX_MS;
import static dev.odradek.metadata.settings.TopicConfigKeys.MIN_CLEANABLE_DIRTY_RATIO;
import static dev.odradek.metadata.settings.TopicConfigKeys.MIN_COMPACTION_LAG_MS;
import static dev.odradek.metadata.settings.TopicConfigKeys.MIN_INSYNC_REPLICAS;
import static dev.odradek.metadata.settings.TopicConfigKeys.RETENTION_BYTES;
import static dev.odradek.metadata.settings.TopicConfigKeys.RETENTION_MS;
import static dev.odradek.metadata.settings.TopicConfigKeys.SEGMENT_BYTES;
import static dev.odradek.metadata.settings.TopicConfigKeys.SEGMENT_INDEX_BYTES;
import static dev.odradek.metadata.settings.TopicConfigKeys.SEGMENT_JITTER_MS;
import static dev.odradek.metadata.settings.TopicConfigKeys.SEGMENT_MS;

import dev.odradek.log.CleanupPolicy;
import dev.odradek.log.LogSettings;
import dev.odradek.metadata.settings.TopicConfigKeys;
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
            topic.get(MAX_MESSAGE_BYTES),
            topic.get(MAX_DECOMPRESSED_MESSAGE_BYTES),
            topic.isCompacted(),
            topic.hasLogAppendTime(),
            topic.get(MESSAGE_TIMESTAMP_BEFORE_MAX_MS),
            topic.get(MESSAGE_TIMESTAMP_AFTER_MAX_MS),
            codec(topic)),
        new LogSettings(
            topic.get(SEGMENT_BYTES),
            topic.get(SEGMENT_MS),
            topic.get(SEGMENT_JITTER_MS),
            topic.get(SEGMENT_INDEX_BYTES),
            topic.get(INDEX_INTERVAL_BYTES),
            topic.get(FLUSH_MESSAGES),
            topic.get(FLUSH_MS)),
        new CleanupPolicy(
            topic.hasRetention() ? topic.get(RETENTION_MS) : NO_LIMIT,
            topic.hasRetention() ? topic.get(RETENTION_BYTES) : NO_LIMIT,
            topic.isCompacted(),
            topic.get(MIN_CLEANABLE_DIRTY_RATIO),
            topic.get(MIN_COMPACTION_LAG_MS),
            topic.get(MAX_COMPACTION_LAG_MS),
            topic.get(DELETE_RETENTION_MS)),
        topic.hasRetention(),
        topic.get(MIN_INSYNC_REPLICAS),
        Set.copyOf(topic.get(TopicConfigKeys.LEADER_REPLICATION_THROTTLED_REPLICAS)),
        Set.copyOf(topic.get(TopicConfigKeys.FOLLOWER_REPLICATION_THROTTLED_REPLICAS)));
  }

  private static @Nullable Codec codec(TopicSettings topic) {
    return switch (topic.get(COMPRESSION_TYPE)) {
      case "uncompressed" -> Codec.usual(Compression.NONE);
      case "snappy" -> Codec.usual(Compression.SNAPPY);
      case "gzip" -> new Codec(Compression.GZIP, topic.get(COMPRESSION_GZIP_LEVEL));
      case "lz4" -> new Codec(Compression.LZ4, topic.get(COMPRESSION_LZ4_LEVEL));
      case "zstd" -> new Codec(Compression.ZSTD, topic.get(COMPRESSION_ZSTD_LEVEL));
      default -> null;
    };
  }
}
