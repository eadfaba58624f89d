package dev.odradek.coordinator.consumer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import dev.odradek.coordinator.assign.CurrentAssignment;
import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.protocol.message.ConsumerGroupMemberMetadataValue.ClassicMemberMetadata;
import dev.odradek.protocol.message.ConsumerGroupMemberMetadataValue.ClassicProtocol;
import dev.odradek.protocol.message.ConsumerProtocolAssignment;
import dev.odradek.protocol.message.ConsumerProtocolSubscription;
import dev.odradek.protocol.message.GroupMetadataValue;
import dev.odradek.protocol.message.GroupMetadataValue.MemberMetadata;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.WireReader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Converts a classic group's state to a consumer group's, and back. Every member keeps its
 * partitions.
 */
public record ConsumerGroupConverter(ConsumerGroupStore store, ConsumerProtocol consumerProtocol) {
  private record ParsedMember(
      MemberMetadata stored,
      ConsumerProtocolSubscription subscription,
      Set<PartitionId> partitions) {}

  /**
   * Appends the records of an equivalent consumer group. Returns false, and appends nothing, if the
   * members are not consumers or their assignments carry user data.
   */
  public boolean fromClassic(GroupMetadataValue classic, GroupOperation operation) {
    List<ParsedMember> parsedMembers = read(classic);
    if (parsedMembers == null) {
      return false;
    }
    int epoch = Math.max(classic.generation(), ConsumerGroupStore.FIRST_EPOCH);
    Set<PartitionId> taken =
        parsedMembers.stream()
            .flatMap(each -> each.partitions().stream())
            .collect(toCollection(HashSet::new));
    for (ParsedMember each : parsedMembers) {
      // During a cooperative rebalance a member may still own more than it was last assigned.
      consumerProtocol.ownedIn(each.subscription()).stream()
          .filter(taken::add)
          .forEach(each.partitions()::add);
      String memberId = each.stored().memberId();
      store.appendMetadata(
          memberId, metadataOf(each, requireNonNull(classic.protocol())), operation);
      store.appendTarget(memberId, each.partitions(), operation);
      store.appendAssignment(memberId, CurrentAssignment.of(epoch, each.partitions()), operation);
    }
    store.appendGroupEpoch(epoch, 0, operation);
    store.appendAssignmentEpoch(epoch, operation);
    return true;
  }

  private @Nullable List<ParsedMember> read(GroupMetadataValue classic) {
    List<ParsedMember> parsedMembers = new ArrayList<>();
    try {
      for (MemberMetadata member : classic.members()) {
        ConsumerProtocolAssignment assignment =
            ConsumerProtocol.readAssignment(member.assignment());
        byte[] userData = requireNonNullElse(assignment.userData(), WireReader.NO_BYTES);
        if (!classic.protocolType().equals(ConsumerProtocol.PROTOCOL_TYPE) || userData.length > 0) {
          return null;
        }
        parsedMembers.add(
            new ParsedMember(
                member,
                ConsumerProtocol.readSubscription(member.subscription()),
                consumerProtocol.assignedIn(assignment)));
      }
    } catch (MalformedException e) {
      return null;
    }
    return parsedMembers;
  }

  private static ConsumerMemberMetadata metadataOf(ParsedMember parsed, String protocol) {
    MemberMetadata stored = parsed.stored();
    var classic =
        new ClassicMemberMetadata()
            .sessionTimeoutMs(stored.sessionTimeout())
            .supportedProtocols(
                List.of(new ClassicProtocol().name(protocol).metadata(stored.subscription())));
    return new ConsumerMemberMetadata(
        stored.groupInstanceId(),
        parsed.subscription().rackId(),
        stored.clientId(),
        stored.clientHost(),
        Set.copyOf(parsed.subscription().topics()),
        "",
        stored.rebalanceTimeout(),
        null,
        classic);
  }

  /** Returns the equivalent classic group. All members must be classic and support the protocol. */
  public GroupMetadataValue toClassic(String protocol) {
    List<MemberMetadata> members =
        store.members().stream().map(member -> toClassic(member, protocol)).toList();
    return new GroupMetadataValue()
        .protocolType(ConsumerProtocol.PROTOCOL_TYPE)
        .protocol(protocol)
        .generation(store.assignmentEpoch())
        .leader(members.get(0).memberId())
        .members(members);
  }

  private MemberMetadata toClassic(ConsumerGroupMember member, String protocol) {
    ConsumerMemberMetadata metadata = member.metadata;
    return new MemberMetadata()
        .memberId(member.id)
        .groupInstanceId(metadata.instanceId())
        .clientId(metadata.clientId())
        .clientHost(metadata.host())
        .sessionTimeout(requireNonNull(metadata.classic()).sessionTimeoutMs())
        .rebalanceTimeout(metadata.rebalanceTimeoutMs())
        .subscription(requireNonNull(metadata.protocol(protocol)).metadata())
        .assignment(consumerProtocol.writeAssignment(member));
  }
}
