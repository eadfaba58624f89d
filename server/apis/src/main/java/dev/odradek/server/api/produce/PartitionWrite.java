package dev.odradek.server.api.produce;

import static dev.odradek.protocol.ErrorCode.CORRUPT_MESSAGE;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_PRODUCER_ID;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.transaction.ProducerIdAndEpoch;
import dev.odradek.log.AppendResult;
import dev.odradek.log.DuplicateBatchSearch;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ProduceRequest.PartitionProduceData;
import dev.odradek.protocol.message.ProduceResponse.BatchIndexAndErrorMessage;
import dev.odradek.protocol.message.ProduceResponse.PartitionProduceResponse;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.ValidationResult;
import dev.odradek.protocol.record.ValidationResult.Accepted;
import dev.odradek.protocol.record.ValidationResult.Rejected;
import dev.odradek.protocol.record.VerificationGuard;
import dev.odradek.protocol.validation.LogValidator;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.ReplicationWait;
import dev.odradek.server.api.transaction.AddPartitionsToTxnVerifier;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One partition's share of a Produce, from its check to its acknowledgement. */
final class PartitionWrite {
  static final long NO_BUDGET = Long.MAX_VALUE;

  /** What starting on a batch costs, counted as bytes that could have been inflated meanwhile. */
  private static final int BATCH_COST_BYTES = 2048;

  /** A producer sends the batch again after these, and meanwhile has later ones on their way. */
  private static final Set<ErrorCode> RETRIABLE_ERRORS =
      EnumSet.of(
          UNKNOWN_TOPIC_OR_PARTITION,
          NOT_LEADER_OR_FOLLOWER,
          NOT_ENOUGH_REPLICAS,
          KAFKA_STORAGE_ERROR,
          CORRUPT_MESSAGE);

  private final String topicName;
  private final RejectedBatches rejectedBatches;
  private final PartitionProduceData data;
  private final int version;
  private final boolean isAcksAll;

  private final PartitionProduceResponse response;

  /** Null once the write has failed. */
  private @Nullable Partition partition;

  /** The partition that found the batch out of order, if one has. */
  private @Nullable Partition outOfOrderPartition;

  /** A batch that has been validated, and waits for a search of the log. */
  private @Nullable BatchView validatedBatch;

  private VerificationGuard verificationGuard = VerificationGuard.UNVERIFIED;
  private int leaderEpoch;
  private long nextOffset;
  private long costBytes;

  PartitionWrite(
      String topicName,
      PartitionProduceData data,
      int version,
      boolean isAcksAll,
      RejectedBatches rejectedBatches) {
    this.topicName = topicName;
    this.rejectedBatches = rejectedBatches;
    this.version = version;
    this.data = data;
    this.isAcksAll = isAcksAll;
    response = new PartitionProduceResponse().index(data.index());
  }

  PartitionProduceResponse response() {
    return response;
  }

  /** How much of its budget the append used. */
  long costBytes() {
    return costBytes;
  }

  void resolvePartition(Topic topic, ReplicaManager replicas) {
    var name = new TopicPartition(topic.name(), data.index());
    partition = replicas.find(name);
    if (partition == null) {
      fail(replicas.errorForMissing(name));
    } else if (!partition.topicId().equals(topic.id())) {
      fail(NOT_LEADER_OR_FOLLOWER); // The topic has just been made again.
    } else {
      leaderEpoch = partition.leaderEpoch();
    }
  }

  TopicPartition name() {
    return requireNonNull(partition).name();
  }

  private ByteBuf bytes() {
    return data.records() instanceof BufferedRecords records
        ? records.buffer()
        : Unpooled.EMPTY_BUFFER;
  }

  private boolean hasHeader() {
    return bytes().isReadable(BatchView.HEADER_BYTES)
        && BatchView.first(bytes()).magic() == BatchView.MAGIC;
  }

  /** Whose transaction the batch says that it belongs to, if it is still to be appended. */
  @Nullable ProducerIdAndEpoch transactionalProducer() {
    BatchView batch = BatchView.first(bytes());
    boolean isTransactional =
        partition != null && hasHeader() && batch.isTransactional() && !batch.isControl();
    return isTransactional
        ? new ProducerIdAndEpoch(batch.producerId(), batch.producerEpoch())
        : null;
  }

  /** Returns whether the coordinator has to be asked. */
  boolean beginVerification(AddPartitionsToTxnVerifier.TransactionalWriter writer) {
    Partition target = requireNonNull(partition);
    if (target.checkLeader(leaderEpoch) != NONE) {
      fail(NOT_LEADER_OR_FOLLOWER);
      return false;
    }
    if (writer.hasOpenTransactionIn(target)) {
      return false;
    }
    verificationGuard = writer.newGuard(target, leaderEpoch);
    return true;
  }

  /** Refuses the batch before it has been appended. */
  void fail(ErrorCode error) {
    if (RETRIABLE_ERRORS.contains(error) && hasHeader() && BatchView.first(bytes()).hasSequence()) {
      rejectedBatches.remember(
          new TopicPartition(topicName, data.index()), BatchView.first(bytes()));
    }
    setError(error);
  }

  private void setError(ErrorCode error) {
    partition = null;
    // Before v4, clients know no storage error, and would give up on it.
    response
        .errorCode(error == KAFKA_STORAGE_ERROR && version < 4 ? NOT_LEADER_OR_FOLLOWER : error)
        .baseOffset(-1);
  }

  /**
   * Returns false, and stores nothing, if the batch inflates past the budget or the log has to be
   * searched for it. It is then called again, off the loop and with {@link #NO_BUDGET}.
   */
  boolean append(long nowMs, long budgetBytes) {
    if (partition == null) {
      return true;
    }
    if (validatedBatch != null) {
      return appendValidated(partition, validatedBatch, true);
    }
    ValidationResult validation =
        new LogValidator(partition.config().batchRules(), version, nowMs)
            .validateAndConvert(bytes(), budgetBytes);
    if (validation instanceof Accepted accepted) {
      costBytes = BATCH_COST_BYTES + accepted.decompressedBytes();
      return appendValidated(partition, accepted.batch(), budgetBytes == NO_BUDGET);
    } else if (validation instanceof Rejected rejected) {
      costBytes = budgetBytes; // Its flaw may have shown only at the very end.
      reject(rejected);
    }
    return !(validation instanceof ValidationResult.OverBudget);
  }

  private boolean appendValidated(Partition target, BatchView batch, boolean maySearch) {
    AppendResult appended =
        target.append(batch, verificationGuard.reportingUnknownProducer(), leaderEpoch, isAcksAll);
    if (appended.error() == UNKNOWN_PRODUCER_ID) {
      var search = new DuplicateBatchSearch(target.log(), batch);
      boolean isNeeded = search.isNeeded();
      if (isNeeded && !maySearch) {
        validatedBatch = batch;
        return false;
      }
      try {
        Optional<AppendResult> original = isNeeded ? search.run() : Optional.empty();
        appended = original.orElseGet(() -> appendForUnknownProducer(target, batch));
      } catch (IOException e) {
        appended = AppendResult.rejected(target.storageError(e));
      }
    }
    recordResult(target, batch, appended);
    return true;
  }

  /** For a batch that is no retry, of a producer that the partition does not know. */
  private AppendResult appendForUnknownProducer(Partition target, BatchView batch) {
    boolean mayHaveMissedBatch = target.log().view().logEndOffset() == 0 || target.isNewLeader();
    if (batch.baseSequence() != 0
        && !rejectedBatches.acceptsAsFirst(target.name(), batch, mayHaveMissedBatch)) {
      // Every client tries again after this error. Some give up on any that is about sequences.
      response.errorMessage(
          "No replica is missing. This partition does not know the producer, as after its topic was made again, and takes the oldest unacknowledged batch when it is sent again.");
      return AppendResult.rejected(NOT_ENOUGH_REPLICAS);
    }
    return target.append(batch, verificationGuard, leaderEpoch, isAcksAll);
  }

  private void recordResult(Partition target, BatchView batch, AppendResult appended) {
    response.logStartOffset(target.log().view().logStartOffset());
    if (appended.error() != NONE) {
      outOfOrderPartition = appended.error() == OUT_OF_ORDER_SEQUENCE_NUMBER ? target : null;
      fail(appended.error());
      return;
    }

    nextOffset = appended.nextOffset();
    response
        .baseOffset(appended.baseOffset())
        .logAppendTimeMs(batch.hasLogAppendTime() ? appended.timestamp() : BatchView.NO_TIMESTAMP);
  }

  void reject(Rejected rejected) {
    fail(rejected.error());
    response
        .errorMessage(rejected.message())
        .recordErrors(
            rejected.records().stream()
                .map(
                    bad ->
                        new BatchIndexAndErrorMessage()
                            .batchIndex(bad.index())
                            .batchIndexErrorMessage(bad.message()))
                .toList());
  }

  /** Completes when the response is final. */
  CompletableFuture<ErrorCode> whenAcknowledgeable(long timeoutMs) {
    // On this error a producer sends all that is in doubt again, as new records. So it must not
    // come from a deposed leader, which has merely missed what its successor stored.
    if (outOfOrderPartition != null) {
      return outOfOrderPartition
          .assurance(leaderEpoch, timeoutMs)
          .whenLeadershipConfirmed()
          .thenApply(this::setErrorIfAny);
    }
    if (partition == null) {
      return completedFuture(response.errorCode());
    }
    ReplicationWait replicationWait = partition.assurance(leaderEpoch, timeoutMs);
    return (isAcksAll ? replicationWait.whenCommitted(nextOffset) : replicationWait.whenFlushed())
        .thenApply(this::setErrorIfAny);
  }

  private ErrorCode setErrorIfAny(ErrorCode error) {
    if (error != NONE) {
      setError(error);
    }
    return error;
  }
}
