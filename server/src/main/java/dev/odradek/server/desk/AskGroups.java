package dev.odradek.server.desk;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.GROUP;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.consumer.ClassicBytes;
import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.DescribeGroupsResponse;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.server.access.Rights;
import dev.odradek.server.json.SchemaName;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The members and offsets of groups that a broker coordinates. One that it does not have is left
 * out.
 */
public record AskGroups(List<String> ids) implements Question<AskGroups.States> {
  public record States(List<State> groups) {}

  public record State(
      String id,
      String state,
      String protocol,
      String assignor,
      List<Member> members,
      List<Commit> commits,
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
      List<Share> assignment) {}

  @SchemaName("Share")
  public record Share(String topic, List<Integer> partitions) {}

  public record Commit(String topic, int partition, long offset, long timestamp) {}

  @Override
  public States answer(Desk desk, Guest guest) {
    Rights rights = desk.rightsOf(guest);
    Predicate<String> sees = topic -> rights.include(DESCRIBE, TOPIC, topic);
    return new States(
        ids.stream()
            .filter(id -> rights.include(DESCRIBE, GROUP, id))
            .flatMap(
                id -> desk.await(desk.groups().peek(id, group -> describe(group, sees))).stream())
            .toList());
  }

  private static State describe(Group group, Predicate<String> sees) {
    ListedGroup summary = group.members().summarize();
    List<Commit> commits =
        group.offsets().all().entrySet().stream()
            .filter(each -> sees.test(each.getKey().topic()))
            .map(
                each ->
                    new Commit(
                        each.getKey().topic(),
                        each.getKey().partition(),
                        each.getValue().offset(),
                        each.getValue().commitTimestamp()))
            .toList();
    var modern = group.protocols().describeConsumer();
    if (modern != null) {
      List<Member> members =
          modern.members().stream().map(member -> describe(member, sees)).toList();
      return new State(
          summary.groupId(),
          summary.groupState(),
          "consumer",
          modern.assignorName(),
          members,
          commits,
          LastRebalance.of(group.lastRebalance()));
    }
    var classic = requireNonNull(group.protocols().describeClassic());
    boolean areConsumers = classic.protocolType().equals(ClassicBytes.PROTOCOL_TYPE);
    List<Member> members =
        classic.members().stream().map(member -> describe(member, areConsumers, sees)).toList();
    return new State(
        summary.groupId(),
        summary.groupState(),
        "classic",
        classic.protocolData(),
        members,
        commits,
        LastRebalance.of(group.lastRebalance()));
  }

  private static Member describe(
      ConsumerGroupDescribeResponse.Member member, Predicate<String> sees) {
    return new Member(
        member.memberId(),
        member.instanceId(),
        member.clientId(),
        member.clientHost(),
        visible(
            member.assignment().topicPartitions().stream()
                .map(each -> new Share(each.topicName(), each.partitions())),
            sees));
  }

  private static Member describe(
      DescribeGroupsResponse.DescribedGroupMember member,
      boolean isConsumer,
      Predicate<String> sees) {
    Stream<Share> shares;
    try {
      shares =
          isConsumer
              ? ClassicBytes.assignment(member.memberAssignment()).assignedPartitions().stream()
                  .map(each -> new Share(each.topic(), each.partitions()))
              : Stream.empty();
    } catch (MalformedException e) {
      shares = Stream.empty(); // The bytes are its leader's business.
    }
    return new Member(
        member.memberId(),
        member.groupInstanceId(),
        member.clientId(),
        member.clientHost(),
        visible(shares, sees));
  }

  private static List<Share> visible(Stream<Share> shares, Predicate<String> sees) {
    return shares.filter(share -> sees.test(share.topic)).sorted(comparing(Share::topic)).toList();
  }
}
