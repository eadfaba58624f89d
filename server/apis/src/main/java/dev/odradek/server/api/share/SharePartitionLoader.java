package dev.odradek.server.api.share;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.FENCED_STATE_EPOCH;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.delivery.ShareStateResult;
import dev.odradek.coordinator.delivery.StateWrite;
import dev.odradek.metadata.config.ShareGroupConfigKeys;
import dev.odradek.replica.Partition;
import dev.odradek.replica.read.FetchIsolation;
import dev.odradek.replica.read.OffsetLookup;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a share partition's stored state for its leader, and fixes the start offset of a new one.
 */
record SharePartitionLoader(
    SharePartitionKey key, Partition replica, int leaderEpoch, SharePartition.Shared shared) {
  private static final Logger LOG = LoggerFactory.getLogger(SharePartitionLoader.class);
  private static final int CONFIRMATION_TIMEOUT_MS = 5000;

  /**
   * Completes with a state that has a start offset, or with an error.
   *
   * @param latestOffset where the partition ended at the group's first fetch
   */
  CompletableFuture<ShareStateResult> load(long latestOffset) {
    return shared
        .state()
        .read(key, leaderEpoch)
        .thenComposeAsync(
            stored ->
                stored.error() != NONE
                    ? completedFuture(stored)
                    : stored.startOffset() < 0
                        ? start(stored, latestOffset)
                        : endOf(stored) > replica.log().view().logEndOffset()
                            ? moveBack(Math.min(stored.startOffset(), latestOffset))
                            : completedFuture(stored),
            shared.broker().workers())
        .exceptionally(stopping -> ShareStateResult.of(COORDINATOR_NOT_AVAILABLE));
  }

  private static long endOf(ShareStateResult stored) {
    return stored.batches().stream()
        .mapToLong(batch -> batch.last() + 1)
        .reduce(stored.startOffset(), Math::max);
  }

  /**
   * Starts a group again whose state reaches past the log, or it would pass over the next records.
   * A deposed leader's log is short too, so only the real one does this.
   */
  private CompletableFuture<ShareStateResult> moveBack(long offset) {
    return replica
        .replicationWait(leaderEpoch, CONFIRMATION_TIMEOUT_MS)
        .whenLeadershipConfirmed()
        .thenComposeAsync(
            error -> {
              if (error != NONE) {
                return completedFuture(ShareStateResult.of(error));
              }
              LOG.warn(
                  "The share group {} is past the end of {}, which has lost records or was reset too far. It goes on at offset {}",
                  quote(key.groupId()),
                  replica.name(),
                  offset);
              return shared
                  .state()
                  .initialize(key, offset, true)
                  .thenCompose(
                      reset ->
                          reset.error() == NONE
                              ? shared.state().read(key, leaderEpoch)
                              : completedFuture(reset));
            },
            shared.broker().workers());
  }

  private CompletableFuture<ShareStateResult> start(ShareStateResult stored, long latestOffset) {
    String reset = ShareGroupSettings.of(key.groupId(), shared.broker()).offsetReset();
    long offset = latestOffset;
    if (!reset.equals("latest")) {
      OffsetLookup found =
          OffsetLookup.find(replica, timeOf(reset), leaderEpoch, FetchIsolation.HIGH_WATERMARK);
      if (found.error() != NONE) {
        return completedFuture(ShareStateResult.of(found.error()));
      }
      offset = found.offset() < 0 ? latestOffset : found.offset();
    }
    // The state is read again, because the write of an earlier attempt may have been stored after
    // all.
    return shared
        .state()
        .write(key, stored.stateEpoch(), leaderEpoch, new StateWrite(0, offset, List.of()))
        .thenCompose(
            written ->
                written.error() == NONE
                    ? shared.state().read(key, leaderEpoch)
                    : completedFuture(written))
        .thenApply(
            read ->
                read.error() == NONE && read.startOffset() < 0
                    ? ShareStateResult.of(FENCED_STATE_EPOCH)
                    : read);
  }

  private long timeOf(String reset) {
    if (reset.equals("earliest")) {
      return OffsetLookup.EARLIEST;
    }
    Duration back = Duration.parse(reset.substring(ShareGroupConfigKeys.BY_DURATION.length()));
    long nowMs = shared.broker().clock().clientWallMs();
    return back.compareTo(Duration.ofMillis(nowMs)) >= 0 ? 0 : nowMs - back.toMillis();
  }
}
