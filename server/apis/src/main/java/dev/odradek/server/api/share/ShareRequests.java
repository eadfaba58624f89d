package dev.odradek.server.api.share;

import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.protocol.ErrorCode.INVALID_GROUP_ID;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.security.AclOperation;
import dev.odradek.protocol.Uuid;
import dev.odradek.server.request.Feature;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The checks that the requests about share groups have in common. */
final class ShareRequests {
  private static final int MAX_MEMBER_ID_LENGTH = 36;

  private ShareRequests() {}

  /** Returns the id of the request's session, or throws if its sender may not have one. */
  static ShareSession.Id sessionIdOf(
      @Nullable String groupId, @Nullable String memberId, RequestContext context, Cluster cluster)
      throws ApiException {
    Feature.SHARE.requireIn(cluster.snapshot().features());
    if (groupId == null || groupId.isEmpty()) {
      throw new ApiException(INVALID_REQUEST, "The group's id is empty.");
    }
    context.authorizeOrThrow(READ, GROUP, groupId);
    if (memberId == null || memberId.isBlank() || memberId.length() > MAX_MEMBER_ID_LENGTH) {
      throw new ApiException(
          INVALID_REQUEST, "A member's id has 1 to " + MAX_MEMBER_ID_LENGTH + " characters.");
    }
    return new ShareSession.Id(groupId, memberId);
  }

  /** Throws unless the request's sender may change the group's offsets. */
  static void requireChangeable(
      String groupId, AclOperation operation, RequestContext context, Cluster cluster)
      throws ApiException {
    Feature.SHARE.requireIn(cluster.snapshot().features());
    context.authorizeOrThrow(operation, GROUP, groupId);
    if (groupId.isEmpty()) {
      throw new ApiException(INVALID_GROUP_ID, "The group's id is empty.");
    }
  }

  /** Groups results by partition into a response's list of topics. */
  static <P, T> List<T> byTopic(
      Map<PartitionId, P> partitions, BiFunction<Uuid, List<P>, T> toTopic) {
    Map<Uuid, List<P>> grouped = new LinkedHashMap<>();
    partitions.forEach(
        (id, each) -> grouped.computeIfAbsent(id.topicId(), key -> new ArrayList<>()).add(each));
    return grouped.entrySet().stream()
        .map(each -> toTopic.apply(each.getKey(), each.getValue()))
        .toList();
  }
}
