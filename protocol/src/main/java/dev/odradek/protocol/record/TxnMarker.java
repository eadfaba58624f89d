package dev.odradek.protocol.record;

import static java.util.Objects.requireNonNull;

import dev.odradek.protocol.compression.Compression;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A transaction marker: the control record that commits or aborts a producer's transaction in one
 * partition.
 *
 * @param bumpsEpoch true if the marker's producer epoch is above that of the transaction's records.
 *     Only then can a partition tell a late duplicate of the marker from the end of the next
 *     transaction. The log does not store this flag
 */
public record TxnMarker(
    long producerId,
    short producerEpoch,
    boolean isCommit,
    int coordinatorEpoch,
    boolean bumpsEpoch) {
  private static final short VERSION = 0;
  private static final short ABORT = 0;
  private static final short COMMIT = 1;

  /**
   * Borrows a whole control batch, and returns its marker, or null if the cleaner has emptied it.
   */
  public static @Nullable TxnMarker fromBatch(BatchView batch) {
    try (var records = new RecordReader(batch)) {
      if (!records.next()) {
        return null;
      }
      short type = ByteBuffer.wrap(requireNonNull(records.key())).getShort(Short.BYTES);
      int coordinatorEpoch = ByteBuffer.wrap(requireNonNull(records.value())).getInt(Short.BYTES);
      return new TxnMarker(
          batch.producerId(), batch.producerEpoch(), type == COMMIT, coordinatorEpoch, false);
    }
  }

  public BatchView toBatch(long nowMs) {
    byte[] key =
        ByteBuffer.allocate(4).putShort(VERSION).putShort(isCommit ? COMMIT : ABORT).array();
    byte[] value = ByteBuffer.allocate(6).putShort(VERSION).putInt(coordinatorEpoch).array();
    return new BatchBuilder(Compression.NONE)
        .add(nowMs, key, value)
        .build(BatchView.TRANSACTIONAL_BIT | BatchView.CONTROL_BIT, producerId, producerEpoch);
  }
}
