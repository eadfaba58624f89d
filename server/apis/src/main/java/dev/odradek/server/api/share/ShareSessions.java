package dev.odradek.server.api.share;

import static dev.odradek.protocol.ErrorCode.INVALID_SHARE_SESSION_EPOCH;
import static dev.odradek.protocol.ErrorCode.SHARE_SESSION_LIMIT_REACHED;
import static dev.odradek.protocol.ErrorCode.SHARE_SESSION_NOT_FOUND;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.server.request.ConnectionInfo;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The share sessions of one broker. A session lists the partitions that a member fetches, and
 * numbers its requests. It ends with its last request or its connection, and the records that the
 * member holds are then released at once.
 */
public final class ShareSessions {
  static final int OPEN_EPOCH = 0;
  static final int CLOSE_EPOCH = -1;
  private static final int SESSION_BYTES = 500;
  private static final int PARTITION_BYTES = 700;

  /**
   * What one request may use of its session.
   *
   * @param used the partitions in which it may acknowledge
   * @param toFetch the partitions to read, each in turn the first
   */
  record Access(
      ShareSession session, Map<PartitionId, SharePartition> used, List<SharePartition> toFetch) {}

  private final SharePartitions partitions;
  private final ShareMemory memory;
  private final int maxSessions;
  private final Map<ShareSession.Id, ShareSession> byId = new HashMap<>();
  private long sessionsOpened;

  ShareSessions(SharePartitions partitions, ShareMemory memory, int maxSessions) {
    this.partitions = partitions;
    this.memory = memory;
    this.maxSessions = maxSessions;
  }

  public synchronized int size() {
    return byId.size();
  }

  /**
   * Checks a request's epoch, and updates its session. After a request with {@link #CLOSE_EPOCH},
   * the caller has to call {@link #end}.
   *
   * @param named the partitions that the request names. Those of a fetch are added to the session
   */
  Access begin(
      ShareSession.Id id,
      int epoch,
      RequestContext context,
      Set<PartitionId> named,
      boolean isFetch,
      Set<PartitionId> forgotten)
      throws ApiException {
    if (epoch == OPEN_EPOCH) {
      // The member has lost its old connection, and with it what was being delivered there.
      find(id).filter(old -> !old.connection.equals(context.connectionInfo())).ifPresent(this::end);
    }
    Access access = update(id, epoch, context.connectionInfo(), named, isFetch, forgotten);
    if (epoch == OPEN_EPOCH) {
      ShareSession session = access.session();
      Runnable cancel = context.whenClosed(() -> end(session));
      synchronized (this) {
        session.cancelCloseAction.run();
        session.cancelCloseAction = cancel;
      }
    }
    return access;
  }

  private synchronized Optional<ShareSession> find(ShareSession.Id id) {
    return Optional.ofNullable(byId.get(id));
  }

  private synchronized Access update(
      ShareSession.Id id,
      int epoch,
      ConnectionInfo connection,
      Set<PartitionId> named,
      boolean isFetch,
      Set<PartitionId> forgotten)
      throws ApiException {
    ShareSession existing = byId.get(id);
    validate(existing, epoch);
    Set<PartitionId> added = isFetch && epoch != CLOSE_EPOCH ? named : Set.of();
    ShareSession session =
        existing != null ? existing : new ShareSession(id, connection, sessionsOpened++);
    long newPartitions = added.stream().filter(each -> !session.used.containsKey(each)).count();
    if ((existing == null || newPartitions > 0)
        && !memory.hasRoomForSession(
            sizeOf(id, session.used.size() + newPartitions) - session.chargedBytes)) {
      throw new ApiException(
          SHARE_SESSION_LIMIT_REACHED,
          "The broker's heap has no room for more share sessions or their partitions. Use fewer consumers, or give the broker a larger heap.");
    }
    byId.put(id, session);
    if (epoch == OPEN_EPOCH) {
      session.fetched.clear();
    }
    session.nextEpoch = epoch == Integer.MAX_VALUE || epoch <= OPEN_EPOCH ? 1 : epoch + 1;
    for (PartitionId each : added) {
      session.used.computeIfAbsent(
          each,
          partition ->
              partitions.retain(
                  new SharePartitionKey(id.groupId(), partition.topicId(), partition.index())));
      session.fetched.add(each);
    }
    session.fetched.removeAll(forgotten);
    Map<PartitionId, SharePartition> usable = new HashMap<>();
    named.forEach(
        each ->
            Optional.ofNullable(session.used.get(each))
                .ifPresent(partition -> usable.put(each, partition)));
    releaseUnneeded(session, named);
    List<SharePartition> toFetch = new ArrayList<>(session.fetched.size());
    session.fetched.forEach(each -> toFetch.add(requireNonNull(session.used.get(each))));
    Collections.rotate(toFetch, -session.fetchCount);
    session.fetchCount += isFetch ? 1 : 0;
    return new Access(session, usable, toFetch);
  }

  private void validate(@Nullable ShareSession session, int epoch) throws ApiException {
    if (epoch == OPEN_EPOCH) {
      if (session == null && byId.size() >= maxSessions) {
        throw new ApiException(
            SHARE_SESSION_LIMIT_REACHED,
            "The broker has "
                + maxSessions
                + " share sessions. Raise group.share.max.share.sessions.");
      }
    } else if (session == null) {
      throw new ApiException(
          SHARE_SESSION_NOT_FOUND,
          "The member has no share session here. A session ends with its connection.");
    } else if (epoch != CLOSE_EPOCH && epoch != session.nextEpoch) {
      throw new ApiException(
          INVALID_SHARE_SESSION_EPOCH,
          "The share session's next epoch is %d and not %d.".formatted(session.nextEpoch, epoch));
    }
  }

  private void releaseUnneeded(ShareSession session, Set<PartitionId> named) {
    if (session.used.size() > session.fetched.size()) {
      session
          .used
          .entrySet()
          .removeIf(
              each -> {
                boolean isUnneeded =
                    !session.fetched.contains(each.getKey())
                        && !named.contains(each.getKey())
                        && !each.getValue().isAnyHeldBy(session.holder);
                if (isUnneeded) {
                  partitions.release(each.getValue());
                }
                return isUnneeded;
              });
    }
    long sizeBytes = sizeOf(session.id, session.used.size());
    memory.charge(sizeBytes - session.chargedBytes);
    session.chargedBytes = sizeBytes;
  }

  private static long sizeOf(ShareSession.Id id, long partitionCount) {
    return SESSION_BYTES
        + HeapSizes.of(id.groupId())
        + HeapSizes.of(id.memberId())
        + partitionCount * PARTITION_BYTES;
  }

  synchronized boolean isOpen(ShareSession session) {
    return session.equals(byId.get(session.id));
  }

  /**
   * Ends the session, unless it has ended already. Completes once its member's records are
   * released.
   */
  CompletableFuture<?> end(ShareSession session) {
    List<SharePartition> used;
    synchronized (this) {
      if (!byId.remove(session.id, session)) {
        return completedFuture(null);
      }
      session.cancelCloseAction.run();
      memory.charge(-session.chargedBytes);
      used = List.copyOf(session.used.values());
    }
    List<CompletableFuture<ErrorCode>> releases =
        used.stream().map(partition -> partition.releaseAll(session.holder)).toList();
    used.forEach(partitions::release);
    return Futures.all(releases);
  }
}
