package dev.odradek.coordinator.delivery;

import dev.odradek.coordinator.delivery.OffsetRanges.Range;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ShareSnapshotValue;
import dev.odradek.protocol.message.ShareUpdateValue;
import java.util.List;

/**
 * The stored state of one share partition: its last snapshot, with the updates since then merged
 * in.
 */
final class StoredShareState {
  private static final int BASE_BYTES = 400;
  private static final int RANGE_BYTES = 130;

  private record Stored(DeliveryState state, int count) {
    /**
     * Progress only adds up, so updates give the same state in any order: a finished record stays
     * finished, and a count never falls.
     */
    Stored merge(Stored other) {
      int byState = Integer.compare(rank(), other.rank());
      return (byState != 0 ? byState : Integer.compare(count, other.count)) >= 0 ? this : other;
    }

    private int rank() {
      return state.isFinished() ? 2 : state == DeliveryState.ARCHIVING ? 1 : 0;
    }
  }

  final int stateEpoch;
  final int snapshotEpoch;
  private final long createdMs;
  private final OffsetRanges<Stored> ranges = new OffsetRanges<>();
  int leaderEpoch = -1;
  private long startOffset = -1;

  StoredShareState(ShareSnapshotValue snapshot) {
    stateEpoch = snapshot.stateEpoch();
    snapshotEpoch = snapshot.snapshotEpoch();
    createdMs = snapshot.createTimestamp();
    merge(
        snapshot.leaderEpoch(),
        snapshot.startOffset(),
        snapshot.stateBatches().stream()
            .map(
                each ->
                    StateBatch.of(
                        each.firstOffset(),
                        each.lastOffset(),
                        each.deliveryState(),
                        each.deliveryCount()))
            .toList());
  }

  void apply(ShareUpdateValue update) {
    merge(
        update.leaderEpoch(),
        update.startOffset(),
        update.stateBatches().stream()
            .map(
                each ->
                    StateBatch.of(
                        each.firstOffset(),
                        each.lastOffset(),
                        each.deliveryState(),
                        each.deliveryCount()))
            .toList());
  }

  private void merge(int nextLeaderEpoch, long nextStartOffset, List<StateBatch> batches) {
    leaderEpoch = Math.max(leaderEpoch, nextLeaderEpoch);
    startOffset = Math.max(startOffset, nextStartOffset);
    for (StateBatch batch : batches) {
      if (batch.last() >= startOffset) {
        var added = new Stored(batch.state(), batch.deliveryCount());
        List<Range<Stored>> before = ranges.between(batch.first(), batch.last());
        ranges.put(batch.first(), batch.last(), added);
        before.forEach(
            range -> ranges.put(range.first(), range.last(), range.value().merge(added)));
      }
    }
    if (startOffset >= 0) {
      startOffset = ranges.endOfRun(startOffset, each -> each.state().isFinished());
      ranges.removeBelow(startOffset);
    }
  }

  ShareStateResult toResult() {
    return new ShareStateResult(
        ErrorCode.NONE,
        stateEpoch,
        startOffset,
        ranges.all().stream()
            .map(
                range ->
                    new StateBatch(
                        range.first(), range.last(), range.value().state(), range.value().count()))
            .toList());
  }

  ShareSnapshotValue toSnapshot(long nowMs) {
    List<StateBatch> batches = toResult().batches();
    return new ShareSnapshotValue()
        .snapshotEpoch(snapshotEpoch + 1)
        .stateEpoch(stateEpoch)
        .leaderEpoch(leaderEpoch)
        .startOffset(startOffset)
        .createTimestamp(createdMs)
        .writeTimestamp(nowMs)
        .stateBatches(
            batches.stream()
                .map(
                    batch ->
                        new ShareSnapshotValue.StateBatch()
                            .firstOffset(batch.first())
                            .lastOffset(batch.last())
                            .deliveryState(batch.state().id())
                            .deliveryCount((short) batch.deliveryCount()))
                .toList());
  }

  long sizeBytes() {
    return BASE_BYTES + (long) ranges.size() * RANGE_BYTES;
  }
}
