package dev.odradek.coordinator;

import dev.odradek.platform.Clock;
import dev.odradek.platform.LogRateLimiter;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The heap that one coordinator's shards may take together. It counts estimates of two kinds.
 *
 * <ul>
 *   <li>Lasting state stays until it expires or is deleted: groups, their offsets, transactional
 *       ids.
 *   <li>Active state goes with its client: members, pending offsets, a transaction's partitions.
 * </ul>
 *
 * <p>New groups and ids are refused first, so that those which exist can still grow. A load is
 * counted but never refused, and may pass the limit. Active state then still has an eighth of it.
 */
final class CoordinatorBudget {
  private static final Logger LOG = LoggerFactory.getLogger(CoordinatorBudget.class);

  /** Or a broker that leads few partitions would have no room for one large group. */
  private static final double MIN_SHARE = 0.25;

  private final String stateDescription;
  private final String advice;
  private final long maxBytes;
  private final LogRateLimiter warnings;
  private final AtomicLong retainedBytes = new AtomicLong();
  private final AtomicLong activeBytes = new AtomicLong();
  private volatile long limitBytes;

  /** The subject and the cure are words for the warning. */
  CoordinatorBudget(long maxBytes, String stateDescription, String advice, Clock clock) {
    this.maxBytes = maxBytes;
    this.stateDescription = stateDescription;
    this.advice = advice;
    warnings = new LogRateLimiter(clock);
    limitBytes = maxBytes;
  }

  /**
   * Keeps room for the partitions that this broker only follows, as a failover may hand it those.
   */
  void setShare(long ledPartitions, long hostedPartitions) {
    double share = hostedPartitions == 0 ? 1 : (double) ledPartitions / hostedPartitions;
    limitBytes = (long) (maxBytes * Math.max(MIN_SHARE, share));
  }

  long limitBytes() {
    return limitBytes;
  }

  long activeBytes() {
    return activeBytes.get();
  }

  /** Whether a group or an id may grow by so much. {@code isNew} says that it has yet to exist. */
  boolean fits(boolean isNew, long moreRetainedBytes, long moreActiveBytes) {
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

  /** The same, with a warning if it may not. */
  boolean fitsOrWarn(boolean isNew, long moreRetainedBytes, long moreActiveBytes) {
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

  /** What one shard has taken. */
  final class Account {
    private long ownRetainedBytes;
    private long ownActiveBytes;
    private boolean isClosed;

    /** The amounts are negative for what is given back. */
    synchronized void charge(long moreRetainedBytes, long moreActiveBytes) {
      if (!isClosed) {
        ownRetainedBytes += moreRetainedBytes;
        ownActiveBytes += moreActiveBytes;
        retainedBytes.addAndGet(moreRetainedBytes);
        activeBytes.addAndGet(moreActiveBytes);
      }
    }

    /** Gives everything back. A load that is still running is charged nothing more. */
    synchronized void close() {
      charge(-ownRetainedBytes, -ownActiveBytes);
      isClosed = true;
    }
  }
}
