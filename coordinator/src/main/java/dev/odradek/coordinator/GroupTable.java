package dev.odradek.coordinator;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.membership.Surroundings;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.protocol.record.Marker;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The groups of one shard, as its records and markers make them. */
final class GroupTable {
  private final Surroundings surroundings;
  private final Map<String, Group> groups = new HashMap<>();

  /** The groups for which each open transaction has sent offsets, by producer id. */
  private final Map<Long, Set<String>> awaitingMarker = new HashMap<>();

  GroupTable(Surroundings surroundings) {
    this.surroundings = surroundings;
  }

  /** A blank one is made if need be, and is kept until {@link #dropIfBlank}. */
  Group get(String groupId) {
    return groups.computeIfAbsent(groupId, id -> new Group(id, surroundings));
  }

  /** Returns whether it was. */
  boolean dropIfBlank(String groupId) {
    return !get(groupId).exists() && groups.remove(groupId) != null;
  }

  void apply(GroupRecord record, long producerId) {
    if (producerId >= 0 && record instanceof GroupRecord.Offset offset) {
      get(record.groupId()).offsets().applyInTransaction(offset, producerId);
      awaitingMarker.computeIfAbsent(producerId, id -> new HashSet<>()).add(record.groupId());
    } else {
      get(record.groupId()).apply(record);
    }
  }

  void apply(Marker marker) {
    for (String groupId :
        requireNonNullElse(awaitingMarker.remove(marker.producerId()), Set.<String>of())) {
      get(groupId).offsets().endTransaction(marker.producerId(), marker.commits());
      dropIfBlank(groupId);
    }
  }

  List<String> ids() {
    return List.copyOf(groups.keySet());
  }

  Collection<Group> all() {
    return groups.values();
  }
}
