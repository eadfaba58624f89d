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
public final class FetchSessions {
  private static final int OPENING_EPOCH = 0;
  private static final int CLOSING_EPOCH = -1;
  private static final long ABANDONED_AFTER_MS = 120_000;

  /** Fewer where the heap is under about 500 MiB. */
  private static final long MAX_PARTITIONS =
      Math.min(200_000, Runtime.getRuntime().maxMemory() / 2560);

  /** What a request comes to: an error, or the partitions to read and perhaps a session. */
  record Plan(ErrorCode error, List<Wanted> wanted, @Nullable FetchSession session) {
    static Plan refused(ErrorCode error) {
      return new Plan(error, List.of(), null);
    }
  }

  private record Slot(FetchSession session, int partitions, long usedMs) {}

  private final int maxSlots;
  private final Clock clock;

  /** The least recently used first. */
  private final Map<Integer, Slot> slots = new LinkedHashMap<>();

  private int partitions;

  public FetchSessions(int maxSlots, Clock clock) {
    this.maxSlots = maxSlots;
    this.clock = clock;
  }

  Plan plan(FetchRequest request, boolean hasTopicIds) {
    if (request.sessionEpoch() != OPENING_EPOCH && request.sessionEpoch() != CLOSING_EPOCH) {
      return resume(request, hasTopicIds);
    }
    if (request.sessionId() != 0) {
      remove(request.sessionId());
    }
    if (request.sessionEpoch() == CLOSING_EPOCH) {
      return new Plan(NONE, List.copyOf(Wanted.in(request).values()), null);
    }
    var session =
        new FetchSession(ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE), hasTopicIds);
    ErrorCode error = session.update(request, hasTopicIds);
    List<Wanted> wanted = session.wanted();
    return new Plan(error, wanted, keep(session, request, wanted.size()) ? session : null);
  }

  private Plan resume(FetchRequest request, boolean hasTopicIds) {
    FetchSession session = find(request.sessionId());
    if (session == null) {
      return Plan.refused(FETCH_SESSION_ID_NOT_FOUND);
    }
    ErrorCode error = session.update(request, hasTopicIds);
    if (error != NONE) {
      return Plan.refused(error);
    }
    List<Wanted> wanted = session.wanted();
    return keep(session, request, wanted.size())
        ? new Plan(NONE, wanted, session)
        : Plan.refused(FETCH_SESSION_ID_NOT_FOUND);
  }

  private synchronized @Nullable FetchSession find(int id) {
    Slot slot = slots.get(id);
    return slot == null ? null : slot.session();
  }

  private synchronized void remove(int id) {
    Slot slot = slots.remove(id);
    partitions -= slot == null ? 0 : slot.partitions();
  }

  private synchronized boolean keep(FetchSession session, FetchRequest request, int size) {
    remove(session.id());
    // No topic has so long a name, and keeping such names would make the count no bound on memory.
    if (request.topics().stream()
        .anyMatch(topic -> topic.topic().length() > TopicName.MAX_LENGTH)) {
      return false;
    }
    long nowMs = clock.monotonicMs();
    while (slots.size() >= maxSlots || partitions + size > MAX_PARTITIONS) {
      Slot oldest = slots.values().stream().findFirst().orElse(null);
      if (oldest == null || nowMs - oldest.usedMs() < ABANDONED_AFTER_MS) {
        return false;
      }
      remove(oldest.session().id());
    }
    slots.put(session.id(), new Slot(session, size, nowMs));
    partitions += size;
    return true;
  }
}
