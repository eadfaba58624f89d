package dev.odradek.log.state;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * A {@link Producer} in one array. With one batch, which is all that a short-lived producer has, it
 * takes 64 bytes of heap.
 */
final class PackedProducer {
  private static final int ID_AT = 0; // int64
  private static final int USED_MS_AT = 8; // int64
  private static final int EPOCH_AT = 16; // int16
  private static final int BATCH_COUNT_AT = 18; // int8
  private static final int BATCHES_AT = 19;
  private static final int BATCH_BYTES = 24;

  /** The transactions and the timestamp come last, unless both follow from the batches. */
  private static final int TAIL_BYTES = 28;

  private PackedProducer() {}

  static byte[] pack(Producer producer) {
    List<Producer.Batch> batches = producer.batches();
    Producer.Transactions transactions = producer.transactions();
    boolean hasTail =
        batches.isEmpty()
            || producer.timestamp() != producer.latest().timestamp()
            || transactions.openFromOffset() != -1
            || transactions.markerOffset() != -1
            || transactions.coordinatorEpoch() != -1;
    var out =
        ByteBuffer.allocate(BATCHES_AT + batches.size() * BATCH_BYTES + (hasTail ? TAIL_BYTES : 0));
    out.putLong(producer.id()).putLong(producer.usedMs());
    out.putShort(producer.epoch()).put((byte) batches.size());
    for (Producer.Batch batch : batches) {
      out.putInt(batch.lastSequence()).putLong(batch.lastOffset());
      out.putInt(batch.offsetDelta()).putLong(batch.timestamp());
    }
    if (hasTail) {
      out.putLong(transactions.openFromOffset()).putLong(transactions.markerOffset());
      out.putInt(transactions.coordinatorEpoch()).putLong(producer.timestamp());
    }
    return out.array();
  }

  static Producer unpack(byte[] packed) {
    ByteBuffer in = ByteBuffer.wrap(packed).position(BATCHES_AT);
    var batches = new Producer.Batch[packed[BATCH_COUNT_AT]];
    for (int i = 0; i < batches.length; i++) {
      batches[i] = new Producer.Batch(in.getInt(), in.getLong(), in.getInt(), in.getLong());
    }
    boolean hasTail = in.hasRemaining();
    return new Producer(
        in.getLong(ID_AT),
        in.getShort(EPOCH_AT),
        Arrays.asList(batches),
        hasTail
            ? new Producer.Transactions(in.getLong(), in.getLong(), in.getInt())
            : Producer.Transactions.NONE,
        hasTail ? in.getLong() : batches[batches.length - 1].timestamp(),
        in.getLong(USED_MS_AT));
  }

  static long idOf(byte[] packed) {
    return ByteBuffer.wrap(packed).getLong(ID_AT);
  }

  static long usedMsOf(byte[] packed) {
    return ByteBuffer.wrap(packed).getLong(USED_MS_AT);
  }

  static boolean isInTransaction(byte[] packed) {
    int tailAt = BATCHES_AT + packed[BATCH_COUNT_AT] * BATCH_BYTES;
    return tailAt < packed.length && ByteBuffer.wrap(packed).getLong(tailAt) >= 0;
  }
}
