package dev.odradek.coordinator.transaction;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.record.StoredRecord;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.TransactionLogKey;
import dev.odradek.protocol.message.TransactionLogValue;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.WireReader;
import io.netty.buffer.Unpooled;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A record of {@code __transaction_state}, in Kafka's format. An id that has expired gets a
 * tombstone.
 */
public record TransactionRecord(String transactionalId, Transaction transaction)
    implements StoredRecord {
  private static final int TYPE = 0;
  private static final int VERSION = 1;
  private static final short WITH_EPOCH_PER_TRANSACTION = 2;

  @Override
  public byte[] key() {
    return StoredRecord.encode(TYPE, new TransactionLogKey().transactionalId(transactionalId), 0);
  }

  @Override
  @SuppressWarnings("EnumOrdinal") // Statuses are declared in id order.
  public byte @Nullable [] value() {
    if (transaction.status() == Status.DEAD) {
      return null;
    }
    var value =
        new TransactionLogValue()
            .producerId(transaction.producer().id())
            .producerEpoch(transaction.producer().epoch())
            .previousProducerId(transaction.predecessor().id())
            .nextProducerId(transaction.nextProducerId())
            .clientTransactionVersion(transaction.hasRaisedEpoch() ? WITH_EPOCH_PER_TRANSACTION : 0)
            .transactionStatus(transaction.status().storedId)
            .transactionPartitions(
                TopicPartition.byTopic(
                    transaction.partitions(),
                    (topic, indexes) ->
                        new TransactionLogValue.PartitionsSchema()
                            .topic(topic)
                            .partitionIds(indexes)))
            .transactionTimeoutMs(transaction.timeoutMs())
            .transactionStartTimestampMs(transaction.startedMs())
            .transactionLastUpdateTimestampMs(transaction.updatedMs());
    return StoredRecord.encode(VERSION, value, VERSION);
  }

  @Override
  public boolean isConclusion() {
    return transaction.status() != Status.EMPTY && transaction.status() != Status.ONGOING;
  }

  /** Throws {@link MalformedException} for a record that this release does not know. */
  public static TransactionRecord decode(byte[] key, byte @Nullable [] value) {
    var keyIn = new WireReader(Unpooled.wrappedBuffer(key));
    int type = keyIn.int16();
    if (type != TYPE) {
      throw new MalformedException("a record has the unknown type " + type);
    }
    WireReader valueIn = value == null ? null : new WireReader(Unpooled.wrappedBuffer(value));
    return new TransactionRecord(
        TransactionLogKey.read(keyIn, 0).transactionalId(),
        valueIn == null
            ? Transaction.ABSENT
            : decode(TransactionLogValue.read(valueIn, valueIn.int16())));
  }

  private static Transaction decode(TransactionLogValue value) {
    Set<TopicPartition> partitions = new LinkedHashSet<>();
    for (var topic :
        requireNonNullElse(
            value.transactionPartitions(), List.<TransactionLogValue.PartitionsSchema>of())) {
      partitions.addAll(TopicPartition.of(topic.topic(), topic.partitionIds()));
    }
    // The predecessor's epoch has no field, and needs none.
    short lastEpoch =
        value.previousProducerId() == value.producerId()
            ? (short) (value.producerEpoch() - 1)
            : Identity.LAST_EPOCH;
    return new Transaction(
        new Identity(value.producerId(), value.producerEpoch()),
        value.previousProducerId() < 0
            ? Identity.NOBODY
            : new Identity(value.previousProducerId(), lastEpoch),
        value.nextProducerId(),
        value.clientTransactionVersion() >= WITH_EPOCH_PER_TRANSACTION,
        Status.stored(value.transactionStatus()),
        partitions,
        value.transactionTimeoutMs(),
        value.transactionStartTimestampMs(),
        value.transactionLastUpdateTimestampMs());
  }
}
