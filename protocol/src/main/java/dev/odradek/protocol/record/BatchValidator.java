package dev.odradek.protocol.record;

import static dev.odradek.protocol.ErrorCode.CORRUPT_MESSAGE;
import static dev.odradek.protocol.ErrorCode.INVALID_RECORD;
import static dev.odradek.protocol.ErrorCode.INVALID_TIMESTAMP;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_COMPRESSION_TYPE;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.ValidationResult.Accepted;
import dev.odradek.protocol.record.ValidationResult.BadRecord;
import dev.odradek.protocol.record.ValidationResult.OverBudget;
import dev.odradek.protocol.record.ValidationResult.Rejected;
import dev.odradek.protocol.wire.MalformedException;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Validates the v2 batch that a producer sent for one partition, down to every field of every
 * record, so that the log never holds a batch that a consumer cannot read.
 */
public record BatchValidator(BatchValidationConfig config, int produceVersion, long nowMs) {
  private static final int FIRST_VERSION_WITH_ZSTD = 7;

  /**
   * A small batch can decompress to millions of bad records, and the response that lists them must
   * stay small.
   */
  private static final int MAX_BAD_RECORDS = 1000;

  /** Borrows {@code records}, and may correct the timestamp fields of their header in place. */
  public ValidationResult validate(ByteBuf records, long decompressionBudgetBytes) {
    try {
      Rejected rejected = checkFraming(records);
      BatchView batch = BatchView.first(records);
      if (rejected == null) {
        rejected = checkHeader(batch);
      }
      return rejected == null ? checkRecords(batch, decompressionBudgetBytes) : rejected;
    } catch (MalformedException e) {
      return invalid(e);
    } catch (RecordInput.OverBudgetException e) {
      return new OverBudget();
    }
  }

  public static Rejected invalid(MalformedException cause) {
    return new Rejected(INVALID_RECORD, "The batch is invalid: " + cause.getMessage() + ".");
  }

  private @Nullable Rejected checkFraming(ByteBuf records) {
    BatchView batch = BatchView.first(records);
    int sentBytes = records.readableBytes();
    if (sentBytes <= BatchView.MAGIC_AT || batch.sizeBytes() > sentBytes) {
      throw new MalformedException("it is missing or cut short");
    }
    if (batch.magic() < 0 || batch.magic() > BatchView.MAGIC) {
      return new Rejected(CORRUPT_MESSAGE, "No record format has magic " + batch.magic() + ".");
    }
    if (batch.magic() != BatchView.MAGIC) {
      throw new MalformedException("this version of Produce takes only record format v2");
    }
    if (batch.sizeBytes() < BatchView.HEADER_BYTES) {
      return new Rejected(CORRUPT_MESSAGE, "The batch is shorter than a batch's header.");
    }
    if (batch.sizeBytes() != sentBytes) {
      throw new MalformedException("a request takes exactly one batch for each partition");
    }
    if (sentBytes > config.maxBatchBytes()) {
      return new Rejected(
          MESSAGE_TOO_LARGE,
          "The batch has %d bytes, but the topic's max.message.bytes is %d."
              .formatted(sentBytes, config.maxBatchBytes()));
    }
    return batch.isChecksumValid()
        ? null
        : new Rejected(CORRUPT_MESSAGE, "The batch does not match its CRC.");
  }

  private @Nullable Rejected checkHeader(BatchView batch) {
    if (batch.compression() == Compression.ZSTD && produceVersion < FIRST_VERSION_WITH_ZSTD) {
      return new Rejected(UNSUPPORTED_COMPRESSION_TYPE, "zstd needs Produce v7 or later.");
    }
    if (batch.recordCount() <= 0 || batch.lastOffsetDelta() != batch.recordCount() - 1) {
      throw new MalformedException("its record count does not match its range of offsets");
    }
    if (batch.isControl() || (batch.attributes() & BatchView.DELETE_HORIZON_BIT) != 0) {
      throw new MalformedException("only a broker may write control batches or delete horizons");
    }
    if (batch.isTransactional() && !batch.hasProducerId()) {
      throw new MalformedException("it is part of a transaction, but has no producer id");
    }
    if (batch.hasProducerId() && (batch.baseSequence() < 0 || batch.producerEpoch() < 0)) {
      throw new MalformedException("it has a producer id, but a negative sequence or epoch");
    }
    return null;
  }

  private ValidationResult checkRecords(BatchView batch, long decompressionBudgetBytes) {
    boolean compressed = batch.compression() != Compression.NONE;
    List<BadRecord> bad = new ArrayList<>(0);
    ErrorCode error = INVALID_RECORD;
    long maxTimestamp = BatchView.NO_TIMESTAMP;
    long decompressedBytes = 0;
    try (var reader = new RecordReader(batch, decompressionBudgetBytes)) {
      for (int index = 0; bad.size() < MAX_BAD_RECORDS && reader.next(); index++) {
        if (reader.offsetDelta() != index) {
          throw new MalformedException("its records' offsets do not count up from 0");
        }
        if (compressed && reader.sizeBytes() > config.maxRecordBytes()) {
          throw new MalformedException("a record inflates past max.decompressed.message.bytes");
        }
        if (config.requiresKeys() && !reader.hasKey()) {
          bad.add(new BadRecord(index, "A compacted topic needs a key in every record."));
        } else if (!config.allowsTimestamp(reader.createTime(), nowMs)) {
          bad.add(new BadRecord(index, timestampOutOfRange(reader.createTime())));
          error = INVALID_TIMESTAMP;
        }
        maxTimestamp = Math.max(maxTimestamp, reader.createTime());
        decompressedBytes += compressed ? reader.sizeBytes() : 0;
      }
    }
    if (!bad.isEmpty()) {
      return new Rejected(error, bad.get(0).message(), bad);
    }
    // Some clients leave the header's largest timestamp unset, and lookups by time rely on it.
    batch.assignMaxTimestamp(config.logAppendTime() ? nowMs : maxTimestamp, config.logAppendTime());
    return new Accepted(batch, decompressedBytes);
  }

  private String timestampOutOfRange(long timestamp) {
    return "Timestamp %d is further from the broker's time, %d, than %s allows."
        .formatted(
            timestamp,
            nowMs,
            timestamp > nowMs
                ? "message.timestamp.after.max.ms"
                : "message.timestamp.before.max.ms");
  }
}
