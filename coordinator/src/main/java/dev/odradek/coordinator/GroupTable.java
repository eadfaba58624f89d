package dev.odradek.coordinator;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.coordinator.runtime.CoordinatorBudget;
import dev.odradek.protocol.record.TxnMarker;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The groups of one shard, built from its records and markers, and the bytes that each is charged
 * in the budget.
 */
final class GroupTable {
  private static final class Entry {
    final Group group;
    long chargedRetainedBytes;
    long chargedActiveBytes;

    Entry(Group group) {
      this.group = group;
    }
  }

  private final GroupContext groupContext;
  private final CoordinatorBudget.Account account;
  private final Map<String, Entry> entries = new HashMap<>();

  /** By producer id, the groups that have to be told when that producer's open transaction ends. */
  private final Map<Long, Set<String>> awaitingMarker = new HashMap<>();

  GroupTable(GroupContext groupContext, CoordinatorBudget.Account account) {
    this.groupContext = groupContext;
    this.account = account;
  }

  /** Returns the group, or a new blank one that is kept until {@link #chargeOrRemove}. */
  Group getOrCreate(String groupId) {
    return entryOf(groupId).group;
  }

  private Entry entryOf(String groupId) {
    return entries.computeIfAbsent(groupId, id -> new Entry(new Group(id, groupContext)));
  }

  /**
   * Charges the group's current size to the budget, or removes the group if it is blank. Returns
   * true if the group was removed.
   */
  boolean chargeOrRemove(String groupId) {
    Entry entry = entryOf(groupId);
    boolean isBlank = entry.group.isBlank();
    entry.group.offsets().trim();
    long retainedBytes = isBlank ? 0 : entry.group.retainedBytes();
    long activeBytes = isBlank ? 0 : entry.group.activeBytes();
    if (retainedBytes != entry.chargedRetainedBytes || activeBytes != entry.chargedActiveBytes) {
      account.charge(
          retainedBytes - entry.chargedRetainedBytes, activeBytes - entry.chargedActiveBytes);
      entry.chargedRetainedBytes = retainedBytes;
      entry.chargedActiveBytes = activeBytes;
    }
    if (isBlank) {
      entries.remove(groupId);
    }
    return isBlank;
  }

  /**
   * Applies a record during a load, and removes a deleted group at once. A log that has not been
   * compacted may name far more groups than ever existed at one time.
   */
  void replay(GroupRecord record, long producerId) {
    apply(record, producerId);
    if (record.state() == null && getOrCreate(record.groupId()).isBlank()) {
      chargeOrRemove(record.groupId());
    }
  }

  void apply(GroupRecord record, long producerId) {
    if (producerId >= 0 && record instanceof GroupRecord.Offset offset) {
      getOrCreate(record.groupId()).offsets().applyInTransaction(offset, producerId);
      awaitMarker(producerId, record.groupId());
    } else {
      getOrCreate(record.groupId()).apply(record);
    }
  }

  void awaitMarker(long producerId, String groupId) {
    awaitingMarker.computeIfAbsent(producerId, id -> new HashSet<>()).add(groupId);
  }

  void apply(TxnMarker marker) {
    for (String groupId :
        requireNonNullElse(awaitingMarker.remove(marker.producerId()), Set.<String>of())) {
      getOrCreate(groupId).endTransaction(marker.producerId(), marker.isCommit());
      chargeOrRemove(groupId);
    }
  }

  List<String> ids() {
    return List.copyOf(entries.keySet());
  }

  Stream<Group> all() {
    return entries.values().stream().map(entry -> entry.group);
  }

  void clear() {
    entries.clear();
    awaitingMarker.clear();
  }
}
