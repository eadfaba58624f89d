package dev.odradek.server.api.produce;

import static dev.odradek.protocol.ErrorCode.CORRUPT_MESSAGE;
import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUIRED_ACKS;
import static dev.odradek.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static dev.odradek.protocol.ErrorCode.RECORD_LIST_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_PRODUCER_ID;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.transaction.ProducerIdAndEpoch;
import dev.odradek.log.AppendResult;
import dev.odradek.log.DuplicateBatchSearch;
import dev.odradek.log.state.ProducerStateEntry;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ProduceRequest.PartitionProduceData;
import dev.odradek.protocol.message.ProduceResponse.BatchIndexAndErrorMessage;
import dev.odradek.protocol.message.ProduceResponse.PartitionProduceResponse;
import dev.odradek.protocol.record.BatchFraming;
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
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One partition's batch in a Produce request, and its response. {@link ProduceHandler} takes it
 * through these steps: {@link #resolvePartition}, {@link #beginVerification} if it is
 * transactional, {@link #append}, and {@link #whenAcknowledgeable}. Once a step has failed, the
 * later ones do nothing.
 *
 * <p>The leader epoch is read in the first step, and the append and the wait for replication hold
 * only in that epoch. If the leadership moves in between, even away and back, the write fails and
 * the producer retries.
 *
 * <p>It borrows the batch from the request, and is used by one thread at a time.
 */
final class PartitionWrite {
  static final long NO_BUDGET = Long.MAX_VALUE;
  private static final int ACKS_ALL = -1;

  /**
   * The fixed cost of a batch, expressed as the bytes that could be decompressed in the same time.
   */
  private static final int BATCH_COST_BYTES = 2048;

  /**
   * After these errors a producer sends the batch again, and may already have later batches in
   * flight. See {@link RejectedBatches}.
   */
  private static final Set<ErrorCode> RETRIABLE_ERRORS =
      Set.of(
          UNKNOWN_TOPIC_OR_PARTITION,
          NOT_LEADER_OR_FOLLOWER,
          NOT_ENOUGH_REPLICAS,
          KAFKA_STORAGE_ERROR,
          CORRUPT_MESSAGE);

  /** Kafka sends the log start offset with every error of an append but these. */
  private static final Set<ErrorCode> ERRORS_WITHOUT_LOG_START_OFFSET =
      Set.of(
          NOT_LEADER_OR_FOLLOWER,
          MESSAGE_TOO_LARGE,
          RECORD_LIST_TOO_LARGE,
          CORRUPT_MESSAGE,
          KAFKA_STORAGE_ERROR);

  private final String topicName;
  private final RejectedBatches rejectedBatches;
  private final PartitionProduceData data;
  private final int version;
  private final short acks;

  private final PartitionProduceResponse response;

  /** Null until it is resolved, and again once the write has failed. */
  private @Nullable Partition partition;

  /** Set if the partition rejected the batch with OUT_OF_ORDER_SEQUENCE_NUMBER. */
  private @Nullable Partition outOfOrderPartition;

  /**
   * Set if the batch has been validated, and its append waits for a search of the log on a worker.
   */
  private @Nullable BatchView validatedBatch;

  private VerificationGuard verificationGuard = VerificationGuard.UNVERIFIED;
  private int leaderEpoch;
  private long nextOffset;
  private long costBytes;

  PartitionWrite(
      String topicName,
      PartitionProduceData data,
      int version,
      short acks,
      RejectedBatches rejectedBatches) {
    this.topicName = topicName;
    this.rejectedBatches = rejectedBatches;
    this.version = version;
    this.data = data;
    this.acks = acks;
    response = new PartitionProduceResponse().index(data.index());
  }

  PartitionProduceResponse response() {
    return response;
  }

  /** Returns how much of the event loop's budget the append used. */
  long costBytes() {
    return costBytes;
  }

  /** Finds the partition and checks the batch's framing. The errors have Kafka's precedence. */
  void resolvePartition(Topic topic, ReplicaManager replicas) {
    var name = new TopicPartition(topic.name(), data.index());
    Partition found = replicas.find(name);
    ErrorCode error = found == null ? replicas.errorForMissing(name) : NONE;
    if (error == UNKNOWN_TOPIC_OR_PARTITION) {
      fail(error);
      return;
    }

    Rejected misframed = BatchFraming.check(bytes(), version);
    if (misframed != null) {
      reject(misframed);
    } else if (Topic.isInternal(topic.name())) {
      fail(hasValidAcks() ? INVALID_TOPIC_EXCEPTION : INVALID_REQUIRED_ACKS);
    } else if (found == null) {
      fail(hasValidAcks() ? error : INVALID_REQUIRED_ACKS);
    } else if (!found.topicId().equals(topic.id())) {
      fail(NOT_LEADER_OR_FOLLOWER); // The topic has just been deleted and created again.
    } else {
      partition = found;
      leaderEpoch = found.leaderEpoch();
    }
  }

  private boolean hasValidAcks() {
    return acks >= ACKS_ALL && acks <= 1;
  }

  TopicPartition name() {
    return requireNonNull(partition).name();
  }

  private ByteBuf bytes() {
    return bytesOf(data);
  }

  static ByteBuf bytesOf(PartitionProduceData data) {
    return data.records() instanceof BufferedRecords records
        ? records.buffer()
        : Unpooled.EMPTY_BUFFER;
  }

  private boolean hasHeader() {
    return bytes().isReadable(BatchView.HEADER_BYTES)
        && BatchView.first(bytes()).magic() == BatchView.MAGIC;
  }

  /**
   * Returns true if the batch is part of a producer's transaction, and the write has not failed.
   */
  boolean isTransactional() {
    return partition != null
        && BatchFraming.isTransactional(bytes())
        && BatchView.first(bytes()).hasProducerId();
  }

  /**
   * Returns the producer id and epoch in the batch's header, or null unless {@link
   * #isTransactional}.
   */
  @Nullable ProducerIdAndEpoch transactionalProducer() {
    if (!isTransactional()) {
      return null;
    }
    BatchView batch = BatchView.first(bytes());
    return new ProducerIdAndEpoch(batch.producerId(), batch.producerEpoch());
  }

  /**
   * Returns true if the coordinator has to verify the write, because it would open a transaction in
   * this partition. It then takes the verification guard.
   */
  boolean beginVerification(AddPartitionsToTxnVerifier.TransactionalWriter writer) {
    Partition target = requireNonNull(partition);
    if (target.checkLeader(leaderEpoch) != NONE) {
      fail(NOT_LEADER_OR_FOLLOWER);
      return false;
    }
    ProducerStateEntry known = target.log().producer(writer.producer().id());
    if (known.fences(writer.producer().epoch())) {
      fail(INVALID_PRODUCER_EPOCH);
      return false;
    }
    if (known.isInTransactionAt(writer.producer().epoch())) {
      return false;
    }
    verificationGuard = writer.newGuard(target, leaderEpoch);
    return true;
  }

  /** Fails the write, whose batch has not been appended. */
  void fail(ErrorCode error) {
    if (RETRIABLE_ERRORS.contains(error) && hasHeader() && BatchView.first(bytes()).hasSequence()) {
      rejectedBatches.remember(
          new TopicPartition(topicName, data.index()), BatchView.first(bytes()));
    }
    noteIfFirstWrite();
    setError(error);
  }

  /** Tells the partition if this batch was to open a transaction, which it has not done. */
  private void noteIfFirstWrite() {
    if (partition != null && verificationGuard.isVerified()) {
      partition.log().onFirstWriteRejected(BatchView.first(bytes()), verificationGuard);
    }
  }

  /** Fails the write without remembering its batch. */
  void setError(ErrorCode error) {
    partition = null;
    // Before v4, clients do not know the storage error, and would not retry on it.
    response
        .errorCode(error == KAFKA_STORAGE_ERROR && version < 4 ? NOT_LEADER_OR_FOLLOWER : error)
        .baseOffset(-1);
  }

  /**
   * Validates and appends the batch. Returns false, with nothing appended, if that is too slow for
   * an event loop: the batch decompresses to more than the budget, or the log has to be searched
   * for a duplicate. The caller then calls again on a worker, with {@link #NO_BUDGET}.
   */
  boolean append(long nowMs, long budgetBytes) {
    if (partition == null) {
      return true;
    }
    if (!hasValidAcks()) {
      // Kafka checks this only after the verification, which may have begun a transaction.
      fail(INVALID_REQUIRED_ACKS);
      return true;
    }
    if (validatedBatch != null) {
      return appendValidated(partition, validatedBatch, true);
    }
    long aheadMs = partition.log().maintenance().resources().clock().aheadOfClientsMs();
    ValidationResult validation =
        new LogValidator(
                partition.config().batchValidation().forClockAheadBy(aheadMs), version, nowMs)
            .validateAndConvert(bytes(), budgetBytes);
    if (validation instanceof Accepted accepted) {
      costBytes = BATCH_COST_BYTES + accepted.decompressedBytes();
      return appendValidated(partition, accepted.batch(), budgetBytes == NO_BUDGET);
    } else if (validation instanceof Rejected rejected) {
      // Validation may have decompressed up to the whole budget before it failed.
      costBytes = budgetBytes;
      if (partition.checkLeader(leaderEpoch) == NONE) {
        setLogStartOffset(partition, rejected.error());
        reject(rejected);
      } else {
        fail(NOT_LEADER_OR_FOLLOWER);
      }
    }
    return !(validation instanceof ValidationResult.OverBudget);
  }

  private boolean appendValidated(Partition target, BatchView batch, boolean maySearch) {
    AppendResult appended =
        target.append(
            batch, verificationGuard.reportingUnknownProducer(), leaderEpoch, acks == ACKS_ALL);
    DuplicateBatchSearch search = searchAfter(appended.error(), target, batch);
    if (search != null) {
      if (!maySearch) {
        validatedBatch = batch;
        return false;
      }
      try {
        appended = search.run().orElse(appended);
      } catch (IOException e) {
        appended = AppendResult.rejected(target.storageError(e));
      }
    }
    if (appended.error() == UNKNOWN_PRODUCER_ID) {
      appended = appendForUnknownProducer(target, batch);
    }
    recordResult(target, batch, appended);
    return true;
  }

  /**
   * Returns the search that could show a rejected batch to be a duplicate, or null if there is
   * none.
   */
  private @Nullable DuplicateBatchSearch searchAfter(
      ErrorCode error, Partition target, BatchView batch) {
    if (error == OUT_OF_ORDER_SEQUENCE_NUMBER && target.isNewLeader()) {
      return DuplicateBatchSearch.inEarlierEpochs(target.log(), batch, leaderEpoch);
    }
    return error == UNKNOWN_PRODUCER_ID
        ? DuplicateBatchSearch.amongEvictedProducers(target.log(), batch)
        : null;
  }

  /**
   * Appends a batch that is not a duplicate, from a producer that the partition has no state for,
   * unless it may have overtaken an earlier batch. See {@link RejectedBatches}.
   */
  private AppendResult appendForUnknownProducer(Partition target, BatchView batch) {
    boolean mayHaveMissedBatch = target.log().view().logEndOffset() == 0 || target.isNewLeader();
    // A producer with acks=0 never sends a batch again, so a rejection would only lose this one.
    if (batch.baseSequence() != 0
        && acks != 0
        && !rejectedBatches.acceptsAsFirst(target.name(), batch, mayHaveMissedBatch)) {
      // Every client retries on NOT_ENOUGH_REPLICAS, while some treat any error about sequence
      // numbers as fatal.
      response.errorMessage(
          "No replica is missing. This partition does not know the producer, as after its topic was made again, and takes the oldest unacknowledged batch when it is sent again.");
      return AppendResult.rejected(NOT_ENOUGH_REPLICAS);
    }
    return target.append(batch, verificationGuard, leaderEpoch, acks == ACKS_ALL);
  }

  private void setLogStartOffset(Partition target, ErrorCode error) {
    if (error == NONE || !ERRORS_WITHOUT_LOG_START_OFFSET.contains(error)) {
      response.logStartOffset(target.log().view().logStartOffset());
    }
  }

  private void recordResult(Partition target, BatchView batch, AppendResult appended) {
    setLogStartOffset(target, appended.error());
    if (appended.error() != NONE) {
      outOfOrderPartition = appended.error() == OUT_OF_ORDER_SEQUENCE_NUMBER ? target : null;
      fail(appended.error());
      return;
    }

    if (appended.isDuplicate()) {
      noteIfFirstWrite();
    }
    nextOffset = appended.nextOffset();
    // Kafka gives a duplicate the timestamp of its original, whatever the topic's timestamp type.
    boolean hasTimestamp = batch.hasLogAppendTime() || appended.isDuplicate();
    response
        .baseOffset(appended.baseOffset())
        .logAppendTimeMs(hasTimestamp ? appended.timestamp() : BatchView.NO_TIMESTAMP);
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

  /**
   * Completes when the partition's response is final: after any fsync that the topic's config
   * demands and, under acks=all, once the high watermark has passed the batch.
   */
  CompletableFuture<ErrorCode> whenAcknowledgeable(long timeoutMs) {
    // On OUT_OF_ORDER_SEQUENCE_NUMBER a producer sends its unacknowledged batches again as new
    // records, which can duplicate them. So the error must not come from a deposed leader that has
    // only missed what the new leader appended.
    if (outOfOrderPartition != null) {
      return outOfOrderPartition
          .replicationWait(leaderEpoch, timeoutMs)
          .whenLeadershipConfirmed()
          .thenApply(this::setErrorIfAny);
    }
    if (partition == null) {
      return completedFuture(response.errorCode());
    }
    ReplicationWait replicationWait = partition.replicationWait(leaderEpoch, timeoutMs);
    return (acks == ACKS_ALL
            ? replicationWait.whenCommitted(nextOffset)
            : replicationWait.whenFlushed())
        .thenApply(this::setErrorIfAny);
  }

  private ErrorCode setErrorIfAny(ErrorCode error) {
    if (error != NONE) {
      setError(error);
    }
    return error;
  }
}
