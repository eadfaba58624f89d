package dev.odradek.coordinator.delivery;

import static dev.odradek.protocol.ErrorCode.FENCED_LEADER_EPOCH;
import static dev.odradek.protocol.ErrorCode.FENCED_STATE_EPOCH;
import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ShareSnapshotValue;
import dev.odradek.protocol.message.ShareUpdateValue;
import dev.odradek.protocol.wire.Message;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of one partition of {@code __share_group_state}. A request returns the records
 * to append, and the state changes only in {@link #apply}.
 *
 * <p>A partition's leader reads the state before it delivers anything. That read stores its leader
 * epoch, so no write of an earlier leader can be stored afterwards. It also creates a state that is
 * missing. Each new or reset state gets a state epoch above all that the table has seen, which
 * fences a leader that still has the old one in memory.
 *
 * <p>The log is kept short by checkpoints: once it is several times as large as the state, every
 * state is stored again as a snapshot, and all before those can be deleted.
 */
public final class ShareStateTable {
  private static final long MIN_LOG_BYTES = 1 << 20;
  private static final int LOG_TO_STATE_RATIO = 2;
  private static final int RECORD_BYTES = 140;
  private static final int BATCH_BYTES = 20;

  /** What a request decides. If there is no error, its response is the state after the records. */
  public record Outcome(ErrorCode error, List<ShareStateRecord> records) {
    static final Outcome UNCHANGED = new Outcome(NONE, List.of());

    static Outcome rejected(ErrorCode error) {
      return new Outcome(error, List.of());
    }

    static Outcome of(SharePartitionKey key, @Nullable Message state) {
      return new Outcome(NONE, List.of(new ShareStateRecord(key, state)));
    }
  }

  private final Map<SharePartitionKey, StoredShareState> states = new LinkedHashMap<>();
  private int highestStateEpoch;
  private long sizeBytes;
  private long logBytes;

  public void apply(ShareStateRecord record) {
    SharePartitionKey key = record.partition();
    sizeBytes -= sizeOf(key);
    int batches = 0;
    if (record.state() instanceof ShareSnapshotValue snapshot) {
      states.put(key, new StoredShareState(snapshot));
      highestStateEpoch = Math.max(highestStateEpoch, snapshot.stateEpoch());
      batches = snapshot.stateBatches().size();
    } else if (record.state() instanceof ShareUpdateValue update) {
      // A follower may have more of the log than was kept. Its updates lack their snapshot, and a
      // later one follows.
      StoredShareState state = states.get(key);
      if (state != null) {
        state.apply(update);
      }
      batches = update.stateBatches().size();
    } else {
      states.remove(key);
    }
    sizeBytes += sizeOf(key);
    logBytes += RECORD_BYTES + key.groupId().length() + (long) batches * BATCH_BYTES;
  }

  private long sizeOf(SharePartitionKey key) {
    StoredShareState state = states.get(key);
    return state == null ? 0 : state.sizeBytes() + HeapSizes.of(key.groupId());
  }

  public long sizeBytes() {
    return sizeBytes;
  }

  public boolean contains(SharePartitionKey key) {
    return states.containsKey(key);
  }

  public Stream<Uuid> topicIds() {
    return states.keySet().stream().map(SharePartitionKey::topicId).distinct();
  }

  public ShareStateResult describe(SharePartitionKey key) {
    StoredShareState state = states.get(key);
    return state == null ? ShareStateResult.of(NONE) : state.toResult();
  }

  /** Lets a leader take the partition over. */
  public Outcome readAsLeader(SharePartitionKey key, int leaderEpoch, long nowMs) {
    StoredShareState state = states.get(key);
    if (state == null) {
      return create(key, leaderEpoch, -1, nowMs);
    }
    return leaderEpoch == state.leaderEpoch
        ? Outcome.UNCHANGED
        : write(key, state.stateEpoch, leaderEpoch, -1, List.of());
  }

  /**
   * Lets a leader take over a state whose leader epoch is above its own. The new state epoch fences
   * all other leaders.
   */
  public Outcome lowerLeaderEpoch(SharePartitionKey key, int leaderEpoch, long nowMs) {
    StoredShareState state = states.get(key);
    return state == null || state.leaderEpoch <= leaderEpoch
        ? readAsLeader(key, leaderEpoch, nowMs)
        : Outcome.of(
            key,
            state.toSnapshot(nowMs).stateEpoch(highestStateEpoch + 1).leaderEpoch(leaderEpoch));
  }

  public Outcome write(
      SharePartitionKey key,
      int stateEpoch,
      int leaderEpoch,
      long startOffset,
      List<StateBatch> batches) {
    StoredShareState state = states.get(key);
    if (state == null || state.stateEpoch != stateEpoch) {
      return Outcome.rejected(FENCED_STATE_EPOCH);
    }
    if (leaderEpoch < state.leaderEpoch) {
      return Outcome.rejected(FENCED_LEADER_EPOCH);
    }
    return Outcome.of(
        key,
        new ShareUpdateValue()
            .snapshotEpoch(state.snapshotEpoch)
            .leaderEpoch(leaderEpoch)
            .startOffset(startOffset)
            .stateBatches(
                batches.stream()
                    .filter(batch -> batch.last() >= startOffset)
                    .map(
                        batch ->
                            new ShareUpdateValue.StateBatch()
                                .firstOffset(batch.first())
                                .lastOffset(batch.last())
                                .deliveryState(batch.state().id())
                                .deliveryCount((short) batch.deliveryCount()))
                    .toList()));
  }

  /**
   * Starts the partition again at an offset. Unless {@code isReset}, one that has a start offset is
   * left as it is.
   */
  public Outcome initialize(SharePartitionKey key, long startOffset, boolean isReset, long nowMs) {
    StoredShareState state = states.get(key);
    if (state != null && !isReset && state.toResult().startOffset() >= 0) {
      return Outcome.UNCHANGED;
    }
    return create(key, state == null ? -1 : state.leaderEpoch, startOffset, nowMs);
  }

  private Outcome create(SharePartitionKey key, int leaderEpoch, long startOffset, long nowMs) {
    return Outcome.of(
        key,
        new ShareSnapshotValue()
            .stateEpoch(highestStateEpoch + 1)
            .leaderEpoch(leaderEpoch)
            .startOffset(startOffset)
            .createTimestamp(nowMs)
            .writeTimestamp(nowMs));
  }

  public Outcome delete(SharePartitionKey key) {
    return contains(key) ? Outcome.of(key, null) : Outcome.UNCHANGED;
  }

  public Outcome deleteTopics(Predicate<Uuid> isDeleted) {
    return new Outcome(
        NONE,
        states.keySet().stream()
            .filter(key -> isDeleted.test(key.topicId()))
            .map(key -> new ShareStateRecord(key, null))
            .toList());
  }

  public boolean needsCheckpoint() {
    return logBytes > Math.max(MIN_LOG_BYTES, LOG_TO_STATE_RATIO * sizeBytes);
  }

  /** Returns a snapshot of every state. The size of the log is counted anew from here. */
  public List<ShareStateRecord> beginCheckpoint(long nowMs) {
    logBytes = 0;
    return states.entrySet().stream()
        .map(each -> new ShareStateRecord(each.getKey(), each.getValue().toSnapshot(nowMs)))
        .toList();
  }
}
