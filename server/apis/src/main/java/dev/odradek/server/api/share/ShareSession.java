package dev.odradek.server.api.share;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.server.request.ConnectionInfo;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** One member's share session with this broker. The monitor of {@link ShareSessions} guards it. */
final class ShareSession {
  record Id(String groupId, String memberId) {}

  final Id id;
  final ConnectionInfo connection;

  /**
   * Has every partition that the member fetches, and each that it has forgotten while it still
   * holds records there.
   */
  final Map<PartitionId, SharePartition> used = new HashMap<>();

  final Set<PartitionId> fetched = new LinkedHashSet<>();
  int nextEpoch = 1;
  Runnable cancelCloseAction = () -> {};
  long chargedBytes;

  ShareSession(Id id, ConnectionInfo connection) {
    this.id = id;
    this.connection = connection;
  }
}
