package dev.odradek.server.traffic;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.ApiKey;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** One broker's connections, its latest refusals, and its meters. */
public final class Traffic {
  private static final int REMEMBERED_VISITS = 100;
  private static final int REMEMBERED_REFUSALS = 100;

  /** A request that was answered with an error, and how often its connection has met the same. */
  public record Refused(Visit visit, Call call, long times) {}

  private final boolean isOn;
  private final Clock clock;
  private final Map<ApiKey, ApiMeter> meters = new ConcurrentHashMap<>();
  private final AtomicLong lastId = new AtomicLong();
  private final Set<Visit> open = ConcurrentHashMap.newKeySet();
  private final Deque<Visit> ended = new ArrayDeque<>();
  private final Deque<Refused> refusals = new ArrayDeque<>();

  /** When it is off, it knows of connections, but of no request. */
  public Traffic(boolean isOn, Clock clock) {
    this.isOn = isOn;
    this.clock = clock;
  }

  public Visit begin(String listener, InetSocketAddress from) {
    var visit = new Visit(this, lastId.incrementAndGet(), listener, from);
    open.add(visit);
    return visit;
  }

  boolean isOn() {
    return isOn;
  }

  long nowNanos() {
    return clock.monotonicNanos();
  }

  /** Turns a time of the monotonic clock into milliseconds since 1970. */
  public long wallMsAt(long nanos) {
    return clock.wallMs() - NANOSECONDS.toMillis(nowNanos() - nanos);
  }

  ApiMeter meterOf(ApiKey api) {
    ApiMeter known = meters.get(api);
    return known != null ? known : meters.computeIfAbsent(api, key -> new ApiMeter());
  }

  synchronized void noteRefusal(Visit visit, Call call) {
    long times = 1;
    for (Iterator<Refused> each = refusals.iterator(); each.hasNext() && times == 1; ) {
      Refused earlier = each.next();
      if (earlier.visit.equals(visit) && earlier.call.repeats(call)) {
        times += earlier.times;
        each.remove();
      }
    }
    remember(refusals, new Refused(visit, call, times), REMEMBERED_REFUSALS);
  }

  synchronized void noteEnd(Visit visit, boolean isOfInterest) {
    open.remove(visit);
    if (isOfInterest) {
      remember(ended, visit, REMEMBERED_VISITS);
    }
  }

  private static <T> void remember(Deque<T> latest, T item, int limit) {
    latest.addFirst(item);
    if (latest.size() > limit) {
      latest.removeLast();
    }
  }

  /** Only those of the APIs that have been used. */
  public Map<ApiKey, ApiMeter> meters() {
    return Collections.unmodifiableMap(meters);
  }

  public List<Visit> openVisits() {
    return List.copyOf(open);
  }

  /** The newest comes first. */
  public synchronized List<Visit> endedVisits() {
    return List.copyOf(ended);
  }

  /** The newest comes first. */
  public synchronized List<Refused> refusals() {
    return List.copyOf(refusals);
  }
}
