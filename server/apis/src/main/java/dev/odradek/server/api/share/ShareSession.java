package dev.odradek.server.api.share;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.server.request.ConnectionInfo;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** One member's share session with this broker. The monitor of {@link ShareSessions} guards it. */
final class ShareSession {
  record Id(String groupId, String memberId) {}

  final Id id;
  final ConnectionInfo connection;

  /**
   * The name under which the session holds records. It differs from that of the member's earlier
   * session, which another thread may still be ending.
   */
  final String holder;

  /**
   * Has every partition that the member fetches, and each that it has forgotten while it still
   * holds records there.
   */
  final Map<PartitionId, SharePartition> used = new LinkedHashMap<>();

  final Set<PartitionId> fetched = new LinkedHashSet<>();
  int nextEpoch = 1;

  /**
   * Decides which partition is read first. The epoch would not do, because acknowledgements raise
   * it too, and some partitions would then never have their turn.
   */
  int fetchCount;

  Runnable cancelCloseAction = () -> {};
  long chargedBytes;

  ShareSession(Id id, ConnectionInfo connection, long number) {
    this.id = id;
    holder = id.memberId() + "/" + number;
    this.connection = connection;
  }
}
