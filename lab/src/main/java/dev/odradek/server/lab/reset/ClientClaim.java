package dev.odradek.server.lab.reset;

import dev.odradek.protocol.message.AddOffsetsToTxnRequest;
import dev.odradek.protocol.message.AddPartitionsToTxnRequest;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatRequest;
import dev.odradek.protocol.message.EndTxnRequest;
import dev.odradek.protocol.message.HeartbeatRequest;
import dev.odradek.protocol.message.InitProducerIdRequest;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.LeaveGroupRequest;
import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.OffsetFetchRequest;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.message.ShareFetchRequest;
import dev.odradek.protocol.message.ShareGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.TxnOffsetCommitRequest;
import dev.odradek.protocol.wire.Message;
import org.jspecify.annotations.Nullable;

/**
 * The group or the transactional id that a request is sent under.
 *
 * @param carriesOn false if the sender is new or is leaving, and true if it counts on what the
 *     coordinator has given it earlier
 */
record ClientClaim(String id, boolean carriesOn) {
  static @Nullable ClientClaim onGroup(Message message) {
    if (message instanceof HeartbeatRequest request) {
      return new ClientClaim(request.groupId(), true);
    }
    if (message instanceof JoinGroupRequest request) {
      return new ClientClaim(request.groupId(), !request.memberId().isEmpty());
    }
    if (message instanceof LeaveGroupRequest request) {
      return new ClientClaim(request.groupId(), false);
    }
    if (message instanceof ConsumerGroupHeartbeatRequest request) {
      return new ClientClaim(request.groupId(), request.memberEpoch() > 0);
    }
    if (message instanceof ShareGroupHeartbeatRequest request) {
      return new ClientClaim(request.groupId(), request.memberEpoch() > 0);
    }
    if (message instanceof StreamsGroupHeartbeatRequest request) {
      return new ClientClaim(request.groupId(), request.memberEpoch() > 0);
    }
    if (message instanceof ShareFetchRequest request && request.shareSessionEpoch() >= 0) {
      return of(request.groupId(), true);
    }
    if (message instanceof OffsetCommitRequest request && !request.memberId().isEmpty()) {
      return new ClientClaim(request.groupId(), true);
    }
    if (message instanceof TxnOffsetCommitRequest request && !request.memberId().isEmpty()) {
      return new ClientClaim(request.groupId(), true);
    }
    if (message instanceof OffsetFetchRequest request) {
      return request.groups().stream()
          .filter(each -> each.memberEpoch() > 0)
          .findAny()
          .map(each -> new ClientClaim(each.groupId(), true))
          .orElse(null);
    }
    return null;
  }

  static @Nullable ClientClaim onTransactionalId(Message message) {
    if (message instanceof InitProducerIdRequest request) {
      return of(request.transactionalId(), request.producerId() >= 0);
    }
    if (message instanceof ProduceRequest request) {
      return of(request.transactionalId(), true);
    }
    if (message instanceof AddPartitionsToTxnRequest request) {
      return of(request.v3AndBelowTransactionalId(), true);
    }
    if (message instanceof AddOffsetsToTxnRequest request) {
      return of(request.transactionalId(), true);
    }
    if (message instanceof TxnOffsetCommitRequest request) {
      return of(request.transactionalId(), true);
    }
    return message instanceof EndTxnRequest request ? of(request.transactionalId(), true) : null;
  }

  private static @Nullable ClientClaim of(@Nullable String id, boolean carriesOn) {
    return id == null ? null : new ClientClaim(id, carriesOn);
  }
}
