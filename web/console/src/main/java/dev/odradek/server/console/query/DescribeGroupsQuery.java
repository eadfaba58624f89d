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
  public record GroupDescriptions(List<GroupDescription> groups) {}

  public record GroupDescription(
      String id,
      String state,
      String protocol,
      String assignor,
      List<Member> members,
      List<PartitionCommit> commits,
      @Nullable LastRebalance lastRebalance) {}

  /** When and why a group last rebalanced. */
  @SchemaName("Rebalance")
  public record LastRebalance(long wallMs, String cause) {
    static @Nullable LastRebalance of(@Nullable Rebalance rebalance) {
      return rebalance == null ? null : new LastRebalance(rebalance.wallMs(), rebalance.cause());
    }
  }

  @SchemaName("Member")
  public record Member(
      String id,
      @Nullable String instanceId,
      String clientId,
      String host,
      List<TopicAssignment> assignment) {}

  @SchemaName("Share")
  public record TopicAssignment(String topic, List<Integer> partitions) {}

  public record PartitionCommit(String topic, int partition, long offset, long timestamp) {}

  @Override
  public Class<GroupDescriptions> resultType() {
    return GroupDescriptions.class;
  }
}
