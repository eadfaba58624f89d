package dev.odradek.coordinator.runtime;

import dev.odradek.platform.Clock;
import dev.odradek.platform.LogRateLimiter;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Limits the heap that all shards of one coordinator take. It counts estimates of two kinds:
 *
 * <ul>
 *   <li>Retained state stays until it expires or is deleted: groups, their offsets, transactional
 *       ids.
 *   <li>Active state goes away with its client: members, pending offsets, a transaction's
 *       partitions.
 * </ul>
 *
 * <p>New groups and ids are rejected at nine tenths of the limit, so that the existing ones can
 * still grow. A load is counted but never rejected, and may exceed the limit. Active state may then
 * still take an eighth of the limit, so that consumers and producers keep working.
 */
public final class CoordinatorBudget {
  private static final Logger LOG = LoggerFactory.getLogger(CoordinatorBudget.class);

  /**
   * Without a minimum, a broker that leads few partitions would have no room for one large group.
   */
  private static final double MIN_SHARE = 0.25;

  private final String stateDescription;
  private final String advice;
  private final long maxBytes;
  private final LogRateLimiter warnings;
  private final AtomicLong retainedBytes = new AtomicLong();
  private final AtomicLong activeBytes = new AtomicLong();
  private volatile long limitBytes;

  /** Creates a budget. {@code stateDescription} and {@code advice} are phrases for its warning. */
  public CoordinatorBudget(long maxBytes, String stateDescription, String advice, Clock clock) {
    this.maxBytes = maxBytes;
    this.stateDescription = stateDescription;
    this.advice = advice;
    warnings = new LogRateLimiter(clock);
    limitBytes = maxBytes;
  }

  /**
   * Scales the limit to the share of its partitions that this broker leads. The rest is kept for
   * the partitions that it follows, because a failover may make it their leader.
   */
  void setShare(long ledPartitions, long hostedPartitions) {
    double share = hostedPartitions == 0 ? 1 : (double) ledPartitions / hostedPartitions;
    limitBytes = (long) (maxBytes * Math.max(MIN_SHARE, share));
  }

  public long limitBytes() {
    return limitBytes;
  }

  public long activeBytes() {
    return activeBytes.get();
  }

  /**
   * Returns true if a group or an id may grow by these amounts.
   *
   * @param isNew whether the group or the id does not exist yet
   */
  public boolean fits(boolean isNew, long moreRetainedBytes, long moreActiveBytes) {
    if (moreRetainedBytes <= 0 && moreActiveBytes <= 0) {
      return true;
    }
    long active = activeBytes.get() + moreActiveBytes;
    long total = retainedBytes.get() + moreRetainedBytes + active;
    long limit = limitBytes;
    return isNew
        ? total <= limit - limit / 10
        : total <= limit || (moreRetainedBytes <= 0 && active <= limit / 8);
  }

  /** Returns what {@link #fits} does, and logs a rate-limited warning if that is false. */
  public boolean fitsOrWarn(boolean isNew, long moreRetainedBytes, long moreActiveBytes) {
    boolean fits = fits(isNew, moreRetainedBytes, moreActiveBytes);
    if (!fits && warnings.tryAcquire()) {
      LOG.warn(
          "A request for {} KiB is refused, because {} take {} KiB of the {} KiB that this broker's heap has for them. {}, or raise -Xmx in KAFKA_HEAP_OPTS.",
          (moreRetainedBytes + moreActiveBytes + 1023) >> 10,
          stateDescription,
          (retainedBytes.get() + activeBytes.get()) >> 10,
          limitBytes >> 10,
          advice);
    }
    return fits;
  }

  /** The bytes that one shard has been charged, so that all can be released when it unloads. */
  public final class Account {
    private long ownRetainedBytes;
    private long ownActiveBytes;
    private boolean isClosed;

    /** Adds to the shard's charge. A negative amount releases bytes. */
    public synchronized void charge(long moreRetainedBytes, long moreActiveBytes) {
      if (!isClosed) {
        ownRetainedBytes += moreRetainedBytes;
        ownActiveBytes += moreActiveBytes;
        retainedBytes.addAndGet(moreRetainedBytes);
        activeBytes.addAndGet(moreActiveBytes);
      }
    }

    /** Releases everything. Later charges, from a load that is still running, are ignored. */
    synchronized void close() {
      charge(-ownRetainedBytes, -ownActiveBytes);
      isClosed = true;
    }
  }
}
