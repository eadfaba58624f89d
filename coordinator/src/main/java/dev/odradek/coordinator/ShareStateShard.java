package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.delivery.ShareStateRecord;
import dev.odradek.coordinator.delivery.ShareStateResult;
import dev.odradek.coordinator.delivery.ShareStateTable;
import dev.odradek.coordinator.delivery.ShareStateTable.Outcome;
import dev.odradek.coordinator.runtime.CoordinatorBudget;
import dev.odradek.coordinator.runtime.CoordinatorShard;
import dev.odradek.coordinator.runtime.ShardRuntime;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs the {@link ShareStateTable} of one partition of {@code __share_group_state} on its log. */
final class ShareStateShard implements CoordinatorShard<ShareStateRecord> {
  private static final int NEW_STATE_BYTES = 1000;
  private static final int RECORDS_PER_APPEND = 200;

  private final ShardRuntime<ShareStateRecord, ShareStateShard> runtime;
  private final CoordinatorBudget budget;
  private final Supplier<ClusterSnapshot> cluster;
  private final Executor executor;
  private final ShareStateTable table = new ShareStateTable();

  ShareStateShard(
      ShardRuntime<ShareStateRecord, ShareStateShard> runtime,
      CoordinatorBudget budget,
      Supplier<ClusterSnapshot> cluster,
      Executor executor) {
    this.runtime = runtime;
    this.budget = budget;
    this.cluster = cluster;
    this.executor = executor;
  }

  @Override
  public ShareStateRecord decode(byte[] key, byte @Nullable [] value) {
    return ShareStateRecord.decode(key, value);
  }

  @Override
  public void apply(ShareStateRecord record, long producerId) {
    long bytesBefore = table.sizeBytes();
    table.apply(record);
    runtime.account().charge(table.sizeBytes() - bytesBefore, 0);
  }

  @Override
  public boolean needsLatestMetadata() {
    return !table.topicIds().allMatch(cluster.get()::hasTopicId);
  }

  @Override
  public void onLoaded() {
    runtime.afterUnlock(this::deleteStateOfDeletedTopics);
  }

  @Override
  public void onTimer(String key) {
    throw new IllegalStateException("The share coordinator set no timer for " + key);
  }

  @Override
  public void onUnloaded() {}

  void deleteStateOfDeletedTopics() {
    runtime.execute(
        () -> {
          ClusterSnapshot current = cluster.get();
          return append(table.deleteTopics(id -> !current.hasTopicId(id)).records());
        },
        error -> error);
  }

  /**
   * Runs a request, and completes once what it has seen is committed. A request that appends
   * nothing confirms this coordinator's leadership instead.
   *
   * @param returnsState false if only the error is of use to the caller
   */
  CompletableFuture<ShareStateResult> run(
      SharePartitionKey key, boolean returnsState, Function<ShareStateTable, Outcome> request) {
    var hasAppended = new AtomicBoolean();
    ShareStateResult result =
        runtime.execute(
            () -> {
              Outcome outcome = request.apply(table);
              ErrorCode error = outcome.error();
              if (!outcome.records().isEmpty()) {
                error = table.contains(key) ? NONE : checkNew(key);
                error = error == NONE ? append(outcome.records()) : error;
                hasAppended.set(error == NONE);
              }
              return error == NONE && returnsState
                  ? table.describe(key)
                  : ShareStateResult.of(error);
            },
            ShareStateResult::of);
    return Futures.resumedOn(executor, runtime.whenCommitted(!hasAppended.get()))
        .thenApply(
            error ->
                error == NONE ? result : ShareStateResult.of(ShardRuntime.toClientError(error)));
  }

  /**
   * A state is made only for a topic that this broker knows, so that it will hear of the topic's
   * deletion.
   */
  private ErrorCode checkNew(SharePartitionKey key) {
    if (!cluster.get().hasTopicId(key.topicId())) {
      return UNKNOWN_TOPIC_OR_PARTITION;
    }
    return budget.fitsOrWarn(true, NEW_STATE_BYTES, 0) ? NONE : POLICY_VIOLATION;
  }

  private ErrorCode append(List<ShareStateRecord> records) {
    ErrorCode error = appendInParts(records);
    if (error == NONE && table.needsCheckpoint()) {
      long offset = runtime.logEndOffset();
      if (appendInParts(table.beginCheckpoint(runtime.clock().wallMs())) == NONE) {
        runtime.afterUnlock(() -> runtime.deleteRecordsOnceCommitted(offset));
      }
    }
    return ShardRuntime.toClientError(error);
  }

  private ErrorCode appendInParts(List<ShareStateRecord> records) {
    ErrorCode error = NONE;
    for (int i = 0; i < records.size() && error == NONE; i += RECORDS_PER_APPEND) {
      error =
          runtime.append(
              records.subList(i, Math.min(records.size(), i + RECORDS_PER_APPEND)), null);
    }
    return error;
  }
}
