package dev.odradek.protocol.validation;

import static dev.odradek.protocol.ErrorCode.CORRUPT_MESSAGE;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.protocol.compression.CompressionCodec;
import dev.odradek.protocol.legacy.MessageSetReader;
import dev.odradek.protocol.record.BatchRewriter;
import dev.odradek.protocol.record.BatchValidationConfig;
import dev.odradek.protocol.record.BatchValidator;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.TooLargeException;
import dev.odradek.protocol.record.ValidationResult;
import dev.odradek.protocol.wire.MalformedException;
import io.netty.buffer.ByteBuf;
import java.util.OptionalLong;

/**
 * Turns the records that a producer sent for one partition into a batch that may be appended, as
 * Kafka's class of the same name does. It validates them, up-converts message formats v0 and v1,
 * and recompresses them if the topic's {@code compression.type} differs from the producer's.
 *
 * <p>This usually runs on a network thread, which must not be held up. So the caller gives it a
 * budget, and repeats the call on a worker thread with no budget if the result is {@code
 * OverBudget}.
 */
public record LogValidator(BatchValidationConfig config, int produceVersion, long nowMs) {
  private static final int FIRST_VERSION_WITH_BATCHES_ONLY = 3;

  /** Compressing a byte costs about as much as decompressing this many. */
  private static final int COMPRESSION_COST_FACTOR = 16;

  /**
   * Borrows {@code records}, and may change them in place.
   *
   * @param budgetBytes how many bytes may be decompressed, or {@link Long#MAX_VALUE} for no limit
   */
  public ValidationResult validateAndConvert(ByteBuf records, long budgetBytes) {
    try {
      return produceVersion < FIRST_VERSION_WITH_BATCHES_ONLY
              && MessageSetReader.isMessageSet(records)
          ? upConvertAndValidate(records, budgetBytes)
          : validateAndRecompress(records, budgetBytes);
    } catch (TooLargeException e) {
      return new ValidationResult.Rejected(
          MESSAGE_TOO_LARGE,
          "In the form that the topic stores, the batch is above max.message.bytes, %d."
              .formatted(config.maxBatchBytes()));
    }
  }

  private ValidationResult validateAndRecompress(ByteBuf records, long budgetBytes) {
    ValidationResult validation = validate(records, budgetBytes);
    CompressionCodec codec = config.codec();
    if (codec == null
        || !(validation instanceof ValidationResult.Accepted accepted)
        || accepted.batch().compression() == codec.type()) {
      return validation;
    }
    long costBytes =
        COMPRESSION_COST_FACTOR * Math.max(accepted.decompressedBytes(), records.readableBytes());
    if (costBytes > budgetBytes) {
      return new ValidationResult.OverBudget();
    }
    var rewrite = new BatchRewriter(codec, OptionalLong.empty(), config.maxBatchBytes());
    return new ValidationResult.Accepted(
        rewrite.rewrite(accepted.batch(), index -> true), costBytes);
  }

  private ValidationResult upConvertAndValidate(ByteBuf messages, long budgetBytes) {
    if (budgetBytes < Long.MAX_VALUE) {
      // Any of the messages may be compressed, so their cost is not known in advance.
      return new ValidationResult.OverBudget();
    }
    try {
      CompressionCodec codec =
          requireNonNullElse(
              config.codec(),
              CompressionCodec.withDefaultLevel(MessageSetReader.compressionOf(messages)));
      BatchView batch = MessageSetReader.toBatch(messages, codec, config.maxBatchBytes());
      // The broker built this batch, so the request's version must not restrict its codec.
      return new BatchValidator(config, Integer.MAX_VALUE, nowMs)
          .validate(batch.buffer(), budgetBytes);
    } catch (MalformedException e) {
      return BatchValidator.invalid(e);
    } catch (MessageSetReader.CorruptException e) {
      return new ValidationResult.Rejected(CORRUPT_MESSAGE, requireNonNull(e.getMessage()));
    }
  }

  private ValidationResult validate(ByteBuf records, long budgetBytes) {
    return new BatchValidator(config, produceVersion, nowMs).validate(records, budgetBytes);
  }
}
