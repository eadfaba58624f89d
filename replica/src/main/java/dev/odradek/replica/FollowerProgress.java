package dev.odradek.replica;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * How far one follower has got, and when it last had all that the leader had.
 *
 * <p>Under a steady load a follower is never at the leader's end, and may be many fetches short of
 * it. So the leader notes where its end was at each fetch, and a follower that reaches such an end
 * was caught up as of that fetch. Its lag is then a time, however much a fetch can carry.
 */
final class FollowerProgress {
  static final long NEVER = Long.MIN_VALUE / 2;

  /** Past this many, a new end takes the place of the latest, which can only overstate the lag. */
  private static final int MAX_UNREACHED_ENDS = 64;

  private record LeaderEnd(long offset, long atMs) {}

  private final Deque<LeaderEnd> unreached = new ArrayDeque<>(1);
  private FollowerPosition position;
  private long lastCaughtUpMs;

  FollowerProgress(int broker, long lastCaughtUpMs) {
    position = new FollowerPosition(broker, -1, 0, -1);
    this.lastCaughtUpMs = lastCaughtUpMs;
  }

  FollowerPosition position() {
    return position;
  }

  long lagMs(long nowMs) {
    return nowMs - lastCaughtUpMs;
  }

  void recordFetch(FollowerPosition fetched, long leaderEndOffset, long nowMs) {
    position = fetched;
    if (unreached.size() == MAX_UNREACHED_ENDS
        || (!unreached.isEmpty() && unreached.getLast().offset() == leaderEndOffset)) {
      unreached.removeLast();
    }
    unreached.add(new LeaderEnd(leaderEndOffset, nowMs));
    while (!unreached.isEmpty() && unreached.element().offset() <= fetched.logEndOffset()) {
      lastCaughtUpMs = unreached.remove().atMs();
    }
  }
}
