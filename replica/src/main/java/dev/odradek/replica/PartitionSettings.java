package dev.odradek.replica;

import static dev.odradek.metadata.settings.TopicSetting.INDEX_INTERVAL_BYTES;
import static dev.odradek.metadata.settings.TopicSetting.MAX_DECOMPRESSED_MESSAGE_BYTES;
import static dev.odradek.metadata.settings.TopicSetting.MAX_MESSAGE_BYTES;
import static dev.odradek.metadata.settings.TopicSetting.MESSAGE_TIMESTAMP_AFTER_MAX_MS;
import static dev.odradek.metadata.settings.TopicSetting.MESSAGE_TIMESTAMP_BEFORE_MAX_MS;
import static dev.odradek.metadata.settings.TopicSetting.MIN_INSYNC_REPLICAS;
import static dev.odradek.metadata.settings.TopicSetting.SEGMENT_BYTES;
import static dev.odradek.metadata.settings.TopicSetting.SEGMENT_INDEX_BYTES;
import static dev.odradek.metadata.settings.TopicSetting.SEGMENT_JITTER_MS;
import static dev.odradek.metadata.settings.TopicSetting.SEGMENT_MS;

import dev.odradek.log.LogSettings;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.protocol.record.BatchRules;

/** A topic's settings, in the forms that an append needs. */
public record PartitionSettings(BatchRules batchRules, LogSettings log, int minIsr) {
  static PartitionSettings of(TopicSettings topic) {
    return new PartitionSettings(
        new BatchRules(
            topic.int32(MAX_MESSAGE_BYTES),
            topic.int32(MAX_DECOMPRESSED_MESSAGE_BYTES),
            topic.isCompacted(),
            topic.hasLogAppendTime(),
            topic.int64(MESSAGE_TIMESTAMP_BEFORE_MAX_MS),
            topic.int64(MESSAGE_TIMESTAMP_AFTER_MAX_MS)),
        new LogSettings(
            topic.int32(SEGMENT_BYTES),
            topic.int64(SEGMENT_MS),
            topic.int64(SEGMENT_JITTER_MS),
            topic.int32(SEGMENT_INDEX_BYTES),
            topic.int32(INDEX_INTERVAL_BYTES)),
        topic.int32(MIN_INSYNC_REPLICAS));
  }
}
