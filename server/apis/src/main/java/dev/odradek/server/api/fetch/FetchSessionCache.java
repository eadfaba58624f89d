package dev.odradek.server.api.fetch;

import static dev.odradek.protocol.ErrorCode.FETCH_SESSION_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.metadata.cluster.TopicName;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.FetchRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A broker's fetch sessions. When there is no room, a client is served without one. */
public final class FetchSessionCache {
  private static final int INITIAL_EPOCH = 0;
  private static final int FINAL_EPOCH = -1;
  private static final long EVICTABLE_AFTER_MS = 120_000;

  /** Fewer where the heap is under about 500 MiB. */
  private static final long MAX_PARTITIONS =
      Math.min(200_000, Runtime.getRuntime().maxMemory() / 2560);

  /** What a request comes to: an error, or the partitions to read and perhaps a session. */
  record FetchContext(
      ErrorCode error, List<RequestedPartition> partitions, @Nullable FetchSession session) {
    static FetchContext rejected(ErrorCode error) {
      return new FetchContext(error, List.of(), null);
    }
  }

  private record Slot(FetchSession session, int partitionCount, long lastUsedMs) {}

  private final int maxSlots;
  private final Clock clock;

  /** The least recently used first. */
  private final Map<Integer, Slot> slots = new LinkedHashMap<>();

  private int cachedPartitionCount;

  public FetchSessionCache(int maxSlots, Clock clock) {
    this.maxSlots = maxSlots;
    this.clock = clock;
  }

  FetchContext newContext(FetchRequest request, boolean hasTopicIds) {
    if (request.sessionEpoch() != INITIAL_EPOCH && request.sessionEpoch() != FINAL_EPOCH) {
      return incrementalContext(request, hasTopicIds);
    }
    if (request.sessionId() != 0) {
      remove(request.sessionId());
    }
    if (request.sessionEpoch() == FINAL_EPOCH) {
      return new FetchContext(NONE, List.copyOf(RequestedPartition.allIn(request).values()), null);
    }
    var session =
        new FetchSession(ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE), hasTopicIds);
    ErrorCode error = session.update(request, hasTopicIds);
    List<RequestedPartition> requested = session.partitions();
    return new FetchContext(
        error, requested, tryCache(session, request, requested.size()) ? session : null);
  }

  private FetchContext incrementalContext(FetchRequest request, boolean hasTopicIds) {
    FetchSession session = find(request.sessionId());
    if (session == null) {
      return FetchContext.rejected(FETCH_SESSION_ID_NOT_FOUND);
    }
    ErrorCode error = session.update(request, hasTopicIds);
    if (error != NONE) {
      return FetchContext.rejected(error);
    }
    List<RequestedPartition> requested = session.partitions();
    return tryCache(session, request, requested.size())
        ? new FetchContext(NONE, requested, session)
        : FetchContext.rejected(FETCH_SESSION_ID_NOT_FOUND);
  }

  private synchronized @Nullable FetchSession find(int id) {
    Slot slot = slots.get(id);
    return slot == null ? null : slot.session();
  }

  private synchronized void remove(int id) {
    Slot slot = slots.remove(id);
    cachedPartitionCount -= slot == null ? 0 : slot.partitionCount();
  }

  private synchronized boolean tryCache(
      FetchSession session, FetchRequest request, int partitionCount) {
    remove(session.id());
    // No topic has so long a name, and keeping such names would make the count no bound on memory.
    if (request.topics().stream()
        .anyMatch(topic -> topic.topic().length() > TopicName.MAX_LENGTH)) {
      return false;
    }
    long nowMs = clock.monotonicMs();
    while (slots.size() >= maxSlots || cachedPartitionCount + partitionCount > MAX_PARTITIONS) {
      Slot oldest = slots.values().stream().findFirst().orElse(null);
      if (oldest == null || nowMs - oldest.lastUsedMs() < EVICTABLE_AFTER_MS) {
        return false;
      }
      remove(oldest.session().id());
    }
    slots.put(session.id(), new Slot(session, partitionCount, nowMs));
    cachedPartitionCount += partitionCount;
    return true;
  }
}
