package dev.odradek.coordinator.consumer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.Step;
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

/** Puts a group's state into the terms of the other protocol. Every member keeps what it has. */
record Conversion(Register register, ClassicBytes bytes) {
  private record Newcomer(
      MemberMetadata stored,
      ConsumerProtocolSubscription subscription,
      Set<PartitionId> partitions) {}

  /** Returns false, and stores nothing, if the members are not plain consumers. */
  boolean fromClassic(GroupMetadataValue classic, Step step) {
    List<Newcomer> newcomers = read(classic);
    if (newcomers == null) {
      return false;
    }
    int epoch = Math.max(classic.generation(), Register.FIRST_EPOCH);
    Set<PartitionId> taken =
        newcomers.stream()
            .flatMap(each -> each.partitions().stream())
            .collect(toCollection(HashSet::new));
    for (Newcomer each : newcomers) {
      // In the middle of a cooperative rebalance, it still has more than it was last assigned.
      bytes.ownedIn(each.subscription()).stream()
          .filter(taken::add)
          .forEach(each.partitions()::add);
      String memberId = each.stored().memberId();
      register.storeProfile(memberId, profile(each, requireNonNull(classic.protocol())), step);
      register.storeTarget(memberId, each.partitions(), step);
      register.storeHolding(memberId, Holding.of(epoch, each.partitions()), step);
    }
    register.storeEpoch(epoch, 0, step);
    register.storeTargetEpoch(epoch, step);
    return true;
  }

  private @Nullable List<Newcomer> read(GroupMetadataValue classic) {
    List<Newcomer> newcomers = new ArrayList<>();
    try {
      for (MemberMetadata member : classic.members()) {
        ConsumerProtocolAssignment assignment = ClassicBytes.assignment(member.assignment());
        byte[] assignorsOwn = requireNonNullElse(assignment.userData(), WireReader.NO_BYTES);
        if (!classic.protocolType().equals(ClassicBytes.PROTOCOL_TYPE) || assignorsOwn.length > 0) {
          return null;
        }
        newcomers.add(
            new Newcomer(
                member,
                ClassicBytes.subscription(member.subscription()),
                bytes.assignedIn(assignment)));
      }
    } catch (MalformedException e) {
      return null;
    }
    return newcomers;
  }

  private static Profile profile(Newcomer newcomer, String protocol) {
    MemberMetadata stored = newcomer.stored();
    var classic =
        new ClassicMemberMetadata()
            .sessionTimeoutMs(stored.sessionTimeout())
            .supportedProtocols(
                List.of(new ClassicProtocol().name(protocol).metadata(stored.subscription())));
    return new Profile(
        stored.groupInstanceId(),
        newcomer.subscription().rackId(),
        stored.clientId(),
        stored.clientHost(),
        Set.copyOf(newcomer.subscription().topics()),
        "",
        stored.rebalanceTimeout(),
        null,
        classic);
  }

  /** All members must be classic, and support the protocol. */
  GroupMetadataValue toClassic(String protocol) {
    List<MemberMetadata> members =
        register.members().stream().map(member -> toClassic(member, protocol)).toList();
    return new GroupMetadataValue()
        .protocolType(ClassicBytes.PROTOCOL_TYPE)
        .protocol(protocol)
        .generation(register.targetEpoch())
        .leader(members.get(0).memberId())
        .members(members);
  }

  private MemberMetadata toClassic(Subscriber member, String protocol) {
    Profile profile = member.profile;
    return new MemberMetadata()
        .memberId(member.id)
        .groupInstanceId(profile.instanceId())
        .clientId(profile.clientId())
        .clientHost(profile.host())
        .sessionTimeout(requireNonNull(profile.classic()).sessionTimeoutMs())
        .rebalanceTimeout(profile.rebalanceTimeoutMs())
        .subscription(requireNonNull(profile.protocol(protocol)).metadata())
        .assignment(bytes.assignmentOf(member));
  }
}
