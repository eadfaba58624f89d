package dev.odradek.server.api.produce;

import static dev.odradek.protocol.ErrorCode.INVALID_TXN_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.Appended;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ProduceRequest.PartitionProduceData;
import dev.odradek.protocol.message.ProduceResponse.BatchIndexAndErrorMessage;
import dev.odradek.protocol.message.ProduceResponse.PartitionProduceResponse;
import dev.odradek.protocol.record.BatchValidator;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.Verdict;
import dev.odradek.protocol.record.Verdict.Accepted;
import dev.odradek.protocol.record.Verdict.Rejected;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One partition's share of a Produce, from its check to its acknowledgement. */
final class PartitionWrite {
  private final PartitionProduceData data;
  private final boolean needsReplicas;
  private final PartitionProduceResponse response;

  /** Null once the write has failed. */
  private @Nullable Partition partition;

  private int leaderEpoch;
  private long nextOffset;
  private long inflatedBytes;

  PartitionWrite(PartitionProduceData data, boolean needsReplicas) {
    this.data = data;
    this.needsReplicas = needsReplicas;
    response = new PartitionProduceResponse().index(data.index());
  }

  PartitionProduceResponse response() {
    return response;
  }

  long inflatedBytes() {
    return inflatedBytes;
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

  void fail(ErrorCode error) {
    partition = null;
    response.errorCode(error).baseOffset(-1);
  }

  /** Returns false, and changes nothing, if the batch inflates past the budget. */
  boolean append(int version, long nowMs, long budgetBytes) {
    if (partition == null) {
      return true;
    }
    ByteBuf bytes =
        data.records() instanceof BufferedRecords records
            ? records.buffer()
            : Unpooled.EMPTY_BUFFER;
    Verdict verdict =
        new BatchValidator(partition.settings().batchRules(), version, nowMs)
            .validate(bytes, budgetBytes);
    if (verdict instanceof Accepted accepted) {
      inflatedBytes = accepted.inflatedBytes();
      append(partition, accepted.batch());
    } else if (verdict instanceof Rejected rejected) {
      reject(rejected);
    }
    return !(verdict instanceof Verdict.OverBudget);
  }

  private void append(Partition target, BatchView batch) {
    if (batch.isTransactional()) {
      reject(new Rejected(INVALID_TXN_STATE, "This broker does not support transactions."));
      return;
    }
    Appended appended = target.append(batch, leaderEpoch, needsReplicas);
    response.logStartOffset(target.log().view().startOffset());
    if (appended.error() != NONE) {
      fail(appended.error());
      return;
    }
    nextOffset = appended.nextOffset();
    response
        .baseOffset(appended.baseOffset())
        .logAppendTimeMs(batch.hasLogAppendTime() ? appended.timestamp() : BatchView.NO_TIMESTAMP);
  }

  private void reject(Rejected rejected) {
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
    if (partition == null || !needsReplicas) {
      return completedFuture(response.errorCode());
    }
    return partition
        .whenCommitted(nextOffset, leaderEpoch, timeoutMs)
        .thenApply(
            error -> {
              if (error != NONE) {
                fail(error);
              }
              return error;
            });
  }
}
