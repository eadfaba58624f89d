package dev.odradek.log.state;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * Encodes a {@link ProducerStateEntry} as one byte array. With one batch, which is all that a
 * short-lived producer has, it takes 64 bytes of heap.
 */
final class PackedProducer {
  private static final int ID_AT = 0; // int64
  private static final int LAST_WRITE_MS_AT = 8; // int64
  private static final int EPOCH_AT = 16; // int16
  private static final int BATCH_COUNT_AT = 18; // int8
  private static final int BATCHES_AT = 19;
  private static final int BATCH_BYTES = 24;

  /**
   * The size of the transaction metadata and the timestamp, which come last. They are left out if
   * the producer has had no transaction and its timestamp is that of its last batch.
   */
  private static final int TAIL_BYTES = 28;

  private PackedProducer() {}

  static byte[] pack(ProducerStateEntry producer) {
    List<ProducerStateEntry.BatchMetadata> batches = producer.batches();
    ProducerStateEntry.TxnMetadata txn = producer.txn();
    boolean hasTail =
        batches.isEmpty()
            || producer.timestamp() != producer.lastBatch().timestamp()
            || txn.currentTxnFirstOffset() != -1
            || txn.lastMarkerOffset() != -1
            || txn.coordinatorEpoch() != -1;
    var out =
        ByteBuffer.allocate(BATCHES_AT + batches.size() * BATCH_BYTES + (hasTail ? TAIL_BYTES : 0));
    out.putLong(producer.id()).putLong(producer.lastWriteMs());
    out.putShort(producer.epoch()).put((byte) batches.size());
    for (ProducerStateEntry.BatchMetadata batch : batches) {
      out.putInt(batch.lastSequence()).putLong(batch.lastOffset());
      out.putInt(batch.offsetDelta()).putLong(batch.timestamp());
    }
    if (hasTail) {
      out.putLong(txn.currentTxnFirstOffset()).putLong(txn.lastMarkerOffset());
      out.putInt(txn.coordinatorEpoch()).putLong(producer.timestamp());
    }
    return out.array();
  }

  static ProducerStateEntry unpack(byte[] packed) {
    ByteBuffer in = ByteBuffer.wrap(packed).position(BATCHES_AT);
    var batches = new ProducerStateEntry.BatchMetadata[packed[BATCH_COUNT_AT]];
    for (int i = 0; i < batches.length; i++) {
      batches[i] =
          new ProducerStateEntry.BatchMetadata(
              in.getInt(), in.getLong(), in.getInt(), in.getLong());
    }
    boolean hasTail = in.hasRemaining();
    return new ProducerStateEntry(
        in.getLong(ID_AT),
        in.getShort(EPOCH_AT),
        Arrays.asList(batches),
        hasTail
            ? new ProducerStateEntry.TxnMetadata(in.getLong(), in.getLong(), in.getInt())
            : ProducerStateEntry.TxnMetadata.NONE,
        hasTail ? in.getLong() : batches[batches.length - 1].timestamp(),
        in.getLong(LAST_WRITE_MS_AT));
  }

  static long idOf(byte[] packed) {
    return ByteBuffer.wrap(packed).getLong(ID_AT);
  }

  static long lastWriteMsOf(byte[] packed) {
    return ByteBuffer.wrap(packed).getLong(LAST_WRITE_MS_AT);
  }

  static boolean isInTransaction(byte[] packed) {
    int tailAt = BATCHES_AT + packed[BATCH_COUNT_AT] * BATCH_BYTES;
    return tailAt < packed.length && ByteBuffer.wrap(packed).getLong(tailAt) >= 0;
  }
}
