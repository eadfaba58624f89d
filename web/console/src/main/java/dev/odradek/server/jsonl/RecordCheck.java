package dev.odradek.server.jsonl;

import static dev.odradek.metadata.config.TopicConfigKeys.COMPRESSION_TYPE;
import static dev.odradek.metadata.config.TopicConfigKeys.MAX_DECOMPRESSED_MESSAGE_BYTES;
import static dev.odradek.metadata.config.TopicConfigKeys.MAX_MESSAGE_BYTES;
import static dev.odradek.metadata.config.TopicConfigKeys.MESSAGE_TIMESTAMP_AFTER_MAX_MS;
import static dev.odradek.metadata.config.TopicConfigKeys.MESSAGE_TIMESTAMP_BEFORE_MAX_MS;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;

import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.compression.CompressionCodec;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchValidationConfig;
import dev.odradek.protocol.record.BatchValidator;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.TooLargeException;
import dev.odradek.protocol.record.ValidationResult;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a topic's leaders would reject a record, before anything is written. It runs
 * their validator on a batch of that one record.
 */
public final class RecordCheck {
  private static final int MAX_BATCH_BYTES = 256 << 10;

  private final TopicConfig topic;
  private final BatchValidationConfig uncompressed;

  public RecordCheck(TopicConfig topic) {
    this.topic = topic;
    uncompressed = validationWith(null);
  }

  private BatchValidationConfig validationWith(@Nullable CompressionCodec codec) {
    return new BatchValidationConfig(
        Math.min(topic.get(MAX_MESSAGE_BYTES), topic.segmentBytes()),
        topic.get(MAX_DECOMPRESSED_MESSAGE_BYTES),
        topic.isCompacted(),
        topic.hasLogAppendTime(),
        topic.get(MESSAGE_TIMESTAMP_BEFORE_MAX_MS),
        topic.get(MESSAGE_TIMESTAMP_AFTER_MAX_MS),
        codec);
  }

  /** Returns the size up to which a batch fits the topic, even if compressing it makes it grow. */
  public int batchBytes() {
    return Math.min(uncompressed.maxBatchBytes() / 2, MAX_BATCH_BYTES);
  }

  /** Returns why the record would be rejected, or null if it would not. */
  public ValidationResult.@Nullable Rejected rejectionOf(RecordLine line, long nowMs) {
    var builder = new BatchBuilder(Compression.NONE);
    line.addTo(builder, nowMs);
    BatchView batch = builder.build();
    if (batch.sizeBytes() > uncompressed.maxBatchBytes()) {
      return tooLarge("The record takes " + batch.sizeBytes() + " bytes");
    }
    // Compressing every record by itself would be slow, and only a large one can outgrow the limit.
    BatchValidationConfig config =
        batch.sizeBytes() > batchBytes() ? validationWith(codec()) : uncompressed;
    try {
      return new BatchValidator(config, nowMs).validate(batch.buffer(), Long.MAX_VALUE)
              instanceof ValidationResult.Rejected rejected
          ? rejected
          : null;
    } catch (TooLargeException e) {
      return tooLarge("The record grows under the topic's compression.type");
    }
  }

  private @Nullable CompressionCodec codec() {
    return Stream.of(Compression.values())
        .filter(each -> each.name().equalsIgnoreCase(topic.get(COMPRESSION_TYPE)))
        .map(CompressionCodec::withDefaultLevel)
        .findAny()
        .orElse(null);
  }

  private ValidationResult.Rejected tooLarge(String cause) {
    int limit = uncompressed.maxBatchBytes();
    return new ValidationResult.Rejected(
        MESSAGE_TOO_LARGE,
        "%s, and the topic's %s is %d. Raise that config."
            .formatted(
                cause,
                limit == topic.get(MAX_MESSAGE_BYTES) ? "max.message.bytes" : "segment.bytes",
                limit));
  }
}
