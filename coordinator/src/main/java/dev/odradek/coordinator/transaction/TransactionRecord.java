package dev.odradek.coordinator.transaction;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.runtime.CoordinatorRecord;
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
 * A record of {@code __transaction_state}, in Kafka's format. An expired id is written as a
 * tombstone.
 */
public record TransactionRecord(String transactionalId, TransactionMetadata transaction)
    implements CoordinatorRecord {
  private static final int TYPE = 0;
  private static final int VERSION = 1;
  private static final short TRANSACTION_VERSION_2 = 2;

  @Override
  public byte[] key() {
    return CoordinatorRecord.encode(
        TYPE, new TransactionLogKey().transactionalId(transactionalId), 0);
  }

  @Override
  public byte @Nullable [] value() {
    if (transaction.state() == TransactionState.DEAD) {
      return null;
    }
    var value =
        new TransactionLogValue()
            .producerId(transaction.producer().id())
            .producerEpoch(transaction.producer().epoch())
            .previousProducerId(transaction.previousProducer().id())
            .nextProducerId(transaction.nextProducerId())
            .clientTransactionVersion(transaction.hasBumpedEpoch() ? TRANSACTION_VERSION_2 : 0)
            .transactionStatus(transaction.state().storedId)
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
    return CoordinatorRecord.encode(VERSION, value, VERSION);
  }

  @Override
  public boolean isExemptFromSizeLimit() {
    return transaction.state() != TransactionState.EMPTY
        && transaction.state() != TransactionState.ONGOING;
  }

  /**
   * Decodes a record. Throws {@link MalformedException} for one that this release does not know.
   */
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
            ? TransactionMetadata.ABSENT
            : decode(TransactionLogValue.read(valueIn, valueIn.int16())));
  }

  private static TransactionMetadata decode(TransactionLogValue value) {
    Set<TopicPartition> partitions = new LinkedHashSet<>();
    for (var topic :
        requireNonNullElse(
            value.transactionPartitions(), List.<TransactionLogValue.PartitionsSchema>of())) {
      partitions.addAll(TopicPartition.of(topic.topic(), topic.partitionIds()));
    }
    // The previous producer's epoch is not stored, because it can be derived: it is one below the
    // current epoch, or the last one if the producer id has changed.
    short lastEpoch =
        value.previousProducerId() == value.producerId()
            ? (short) (value.producerEpoch() - 1)
            : ProducerIdAndEpoch.LAST_EPOCH;
    return new TransactionMetadata(
        new ProducerIdAndEpoch(value.producerId(), value.producerEpoch()),
        value.previousProducerId() < 0
            ? ProducerIdAndEpoch.NO_PRODUCER
            : new ProducerIdAndEpoch(value.previousProducerId(), lastEpoch),
        value.nextProducerId(),
        value.clientTransactionVersion() >= TRANSACTION_VERSION_2,
        TransactionState.fromStoredId(value.transactionStatus()),
        partitions,
        value.transactionTimeoutMs(),
        value.transactionStartTimestampMs(),
        value.transactionLastUpdateTimestampMs());
  }
}
