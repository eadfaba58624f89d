package dev.odradek.server.console.query;

import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.server.json.SchemaName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Describes the members and committed offsets of groups. A group that the broker does not
 * coordinate is left out.
 */
public record DescribeGroupsQuery(List<String> ids)
    implements BrokerQuery<DescribeGroupsQuery.GroupDescriptions> {
  public static final String SHARE = "share";

  public record GroupDescriptions(List<GroupDescription> groups) {}

  /** Only a share group has {@code starts}, and it has no commits. */
  public record GroupDescription(
      String id,
      String state,
      String protocol,
      String assignor,
      List<Member> members,
      List<PartitionCommit> commits,
      @Nullable LastRebalance lastRebalance,
      @Nullable ShareStarts starts) {
    GroupDescription withStarts(ShareStarts found) {
      return new GroupDescription(
          id, state, protocol, assignor, members, commits, lastRebalance, found);
    }
  }

  /** When and why a group last rebalanced. */
  @SchemaName("Rebalance")
  public record LastRebalance(long wallMs, String cause) {
    static @Nullable LastRebalance of(@Nullable Rebalance rebalance) {
      return rebalance == null ? null : new LastRebalance(rebalance.wallMs(), rebalance.cause());
    }
  }

  /** Only the member of a streams group has tasks. Its assignment is what its active tasks read. */
  @SchemaName("Member")
  public record Member(
      String id,
      @Nullable String instanceId,
      String clientId,
      String host,
      List<TopicAssignment> assignment,
      @Nullable List<Tasks> tasks) {}

  public enum TaskRole {
    ACTIVE,
    STANDBY
  }

  @SchemaName("Tasks")
  public record Tasks(TaskRole role, String subtopology, List<Integer> partitions) {}

  @SchemaName("Share")
  public record TopicAssignment(String topic, List<Integer> partitions) {}

  public record PartitionCommit(String topic, int partition, long offset, long timestamp) {}

  /** {@code isPartial} is true if the state of some partition could not be read. */
  public record ShareStarts(List<PartitionStart> partitions, boolean isPartial) {}

  /** The lag is absent if the partition's leader did not respond. */
  public record PartitionStart(String topic, int partition, long offset, @Nullable Long lag) {}

  @Override
  public Class<GroupDescriptions> resultType() {
    return GroupDescriptions.class;
  }
}
