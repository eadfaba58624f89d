package dev.odradek.protocol.intake;

import static dev.odradek.protocol.ErrorCode.CORRUPT_MESSAGE;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.protocol.compression.Codec;
import dev.odradek.protocol.legacy.MessageSetReader;
import dev.odradek.protocol.record.BatchRewrite;
import dev.odradek.protocol.record.BatchRules;
import dev.odradek.protocol.record.BatchValidator;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.TooLargeException;
import dev.odradek.protocol.record.Verdict;
import dev.odradek.protocol.wire.MalformedException;
import io.netty.buffer.ByteBuf;
import java.util.OptionalLong;

/**
 * Makes a batch that may be appended out of any record format, in the codec that the topic wants.
 */
public record Intake(BatchRules rules, int produceVersion, long nowMs) {
  private static final int FIRST_VERSION_WITH_BATCHES_ONLY = 3;

  /** Compressing a byte costs about as much as inflating this many. */
  private static final int DEFLATE_COST = 16;

  /**
   * Borrows {@code records}, and may change them in place.
   *
   * @param budgetBytes how much may be inflated, or {@link Long#MAX_VALUE}
   */
  public Verdict admit(ByteBuf records, long budgetBytes) {
    try {
      return produceVersion < FIRST_VERSION_WITH_BATCHES_ONLY
              && MessageSetReader.isMessageSet(records)
          ? admitMessages(records, budgetBytes)
          : admitBatch(records, budgetBytes);
    } catch (TooLargeException e) {
      return new Verdict.Rejected(
          MESSAGE_TOO_LARGE,
          "In the form that the topic stores, the batch is above max.message.bytes, %d."
              .formatted(rules.maxBatchBytes()));
    }
  }

  private Verdict admitBatch(ByteBuf records, long budgetBytes) {
    Verdict verdict = validate(records, budgetBytes);
    Codec codec = rules.codec();
    if (codec == null
        || !(verdict instanceof Verdict.Accepted accepted)
        || accepted.batch().compression() == codec.type()) {
      return verdict;
    }
    long costBytes = DEFLATE_COST * Math.max(accepted.inflatedBytes(), records.readableBytes());
    if (costBytes > budgetBytes) {
      return new Verdict.OverBudget();
    }
    var rewrite = new BatchRewrite(codec, OptionalLong.empty(), rules.maxBatchBytes());
    return new Verdict.Accepted(rewrite.of(accepted.batch(), index -> true), costBytes);
  }

  private Verdict admitMessages(ByteBuf messages, long budgetBytes) {
    if (budgetBytes < Long.MAX_VALUE) {
      return new Verdict.OverBudget(); // Any of the messages may be compressed.
    }
    try {
      Codec codec =
          requireNonNullElse(rules.codec(), Codec.usual(MessageSetReader.compressionOf(messages)));
      BatchView batch = MessageSetReader.toBatch(messages, codec, rules.maxBatchBytes());
      // The broker chose the codec, so the client's version has no say in it.
      return new BatchValidator(rules, Integer.MAX_VALUE, nowMs)
          .validate(batch.buffer(), budgetBytes);
    } catch (MalformedException e) {
      return BatchValidator.invalid(e);
    } catch (MessageSetReader.CorruptException e) {
      return new Verdict.Rejected(CORRUPT_MESSAGE, requireNonNull(e.getMessage()));
    }
  }

  private Verdict validate(ByteBuf records, long budgetBytes) {
    return new BatchValidator(rules, produceVersion, nowMs).validate(records, budgetBytes);
  }
}
