package dev.odradek.protocol.record;

import static java.util.Objects.requireNonNull;

import dev.odradek.protocol.compression.Compression;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The end of a transaction, as each of its partitions is told.
 *
 * @param bumpsEpoch whether its epoch is above that of the transaction's records. Only then can a
 *     partition tell a late copy of it from the end of the next transaction. A log does not store
 *     it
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

  /** Borrows a whole control batch. Compaction may have emptied it, and it then gives null. */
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
