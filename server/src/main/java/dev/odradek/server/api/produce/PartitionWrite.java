package dev.odradek.server.api.produce;

import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.transaction.Identity;
import dev.odradek.log.Appended;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.intake.Intake;
import dev.odradek.protocol.message.ProduceRequest.PartitionProduceData;
import dev.odradek.protocol.message.ProduceResponse.BatchIndexAndErrorMessage;
import dev.odradek.protocol.message.ProduceResponse.PartitionProduceResponse;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.Clearance;
import dev.odradek.protocol.record.Verdict;
import dev.odradek.protocol.record.Verdict.Accepted;
import dev.odradek.protocol.record.Verdict.Rejected;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.replica.Assurance;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.transaction.Enlistment;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One partition's share of a Produce, from its check to its acknowledgement. */
final class PartitionWrite {
  /** What starting on a batch costs, counted as bytes that could have been inflated meanwhile. */
  private static final int BATCH_COST_BYTES = 2048;

  private final PartitionProduceData data;
  private final int version;
  private final boolean needsReplicas;

  private final PartitionProduceResponse response;

  /** Null once the write has failed. */
  private @Nullable Partition partition;

  /** The partition that found the batch out of order, if one has. */
  private @Nullable Partition objector;

  private Clearance clearance = Clearance.NOT_ASKED;
  private int leaderEpoch;
  private long nextOffset;
  private long costBytes;

  PartitionWrite(PartitionProduceData data, int version, boolean needsReplicas) {
    this.version = version;
    this.data = data;
    this.needsReplicas = needsReplicas;
    response = new PartitionProduceResponse().index(data.index());
  }

  PartitionProduceResponse response() {
    return response;
  }

  /** How much of its budget the append used. */
  long costBytes() {
    return costBytes;
  }

  void aimAt(Topic topic, ReplicaManager replicas) {
    var name = new TopicPartition(topic.name(), data.index());
    partition = replicas.find(name);
    if (partition == null) {
      fail(replicas.whyAbsent(name));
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

  /** Whose transaction the batch says that it belongs to, if it is still to be appended. */
  @Nullable Identity transactionalProducer() {
    BatchView batch = BatchView.first(bytes());
    boolean isTransactional =
        partition != null
            && bytes().isReadable(BatchView.HEADER_BYTES)
            && batch.magic() == BatchView.MAGIC
            && batch.isTransactional()
            && !batch.isControl();
    return isTransactional ? new Identity(batch.producerId(), batch.producerEpoch()) : null;
  }

  /** Returns whether the coordinator has to be asked. */
  boolean seekClearance(Enlistment.Applicant applicant) {
    Partition target = requireNonNull(partition);
    if (target.checkLeader(leaderEpoch) != NONE) {
      fail(NOT_LEADER_OR_FOLLOWER);
      return false;
    }
    if (applicant.isAtWorkIn(target)) {
      return false;
    }
    clearance = applicant.clearanceFor(target, leaderEpoch);
    return true;
  }

  void fail(ErrorCode error) {
    partition = null;
    // Before v4, clients know no storage error, and would give up on it.
    response
        .errorCode(error == KAFKA_STORAGE_ERROR && version < 4 ? NOT_LEADER_OR_FOLLOWER : error)
        .baseOffset(-1);
  }

  /** Returns false, and changes nothing, if the batch inflates past the budget. */
  boolean append(long nowMs, long budgetBytes) {
    if (partition == null) {
      return true;
    }
    Verdict verdict =
        new Intake(partition.settings().batchRules(), version, nowMs).admit(bytes(), budgetBytes);
    if (verdict instanceof Accepted accepted) {
      costBytes = BATCH_COST_BYTES + accepted.inflatedBytes();
      append(partition, accepted.batch());
    } else if (verdict instanceof Rejected rejected) {
      costBytes = budgetBytes; // Its flaw may have shown only at the very end.
      reject(rejected);
    }
    return !(verdict instanceof Verdict.OverBudget);
  }

  private void append(Partition target, BatchView batch) {

    Appended appended = target.append(batch, clearance, leaderEpoch, needsReplicas);
    response.logStartOffset(target.log().view().startOffset());
    if (appended.error() != NONE) {
      objector = appended.error() == OUT_OF_ORDER_SEQUENCE_NUMBER ? target : null;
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
  CompletableFuture<ErrorCode> whenSafe(long timeoutMs) {
    // On this error a producer sends all that is in doubt again, as new records. So it must not
    // come from a deposed leader, which has merely missed what its successor stored.
    if (objector != null) {
      return objector
          .assurance(leaderEpoch, timeoutMs)
          .whenStillLeading()
          .thenApply(this::failIfNeeded);
    }
    if (partition == null) {
      return completedFuture(response.errorCode());
    }
    Assurance assurance = partition.assurance(leaderEpoch, timeoutMs);
    return (needsReplicas ? assurance.whenCommitted(nextOffset) : assurance.whenFlushed())
        .thenApply(this::failIfNeeded);
  }

  private ErrorCode failIfNeeded(ErrorCode error) {
    if (error != NONE) {
      fail(error);
    }
    return error;
  }
}
