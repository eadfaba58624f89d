package dev.odradek.server.api.share;

import dev.odradek.coordinator.delivery.Acknowledgement;
import dev.odradek.coordinator.delivery.StateBatch;
import java.util.concurrent.atomic.LongAdder;

/** What has happened to the records of share groups on this broker since it started, in offsets. */
public final class ShareCounters {
  public final LongAdder delivered = new LongAdder();
  public final LongAdder redelivered = new LongAdder();
  public final LongAdder accepted = new LongAdder();
  public final LongAdder released = new LongAdder();
  public final LongAdder rejected = new LongAdder();
  public final LongAdder renewed = new LongAdder();

  /** These were released because their lock ran out or their session ended. */
  public final LongAdder expired = new LongAdder();

  public final LongAdder deadLettered = new LongAdder();

  void onAcquired(StateBatch batch) {
    delivered.add(batch.size());
    redelivered.add(batch.deliveryCount() > 1 ? batch.size() : 0);
  }

  void onAcknowledged(Acknowledgement acknowledgement) {
    long count = acknowledgement.last() - acknowledgement.first() + 1;
    switch (acknowledgement.type()) {
      case ACCEPT -> accepted.add(count);
      case RELEASE -> released.add(count);
      case REJECT -> rejected.add(count);
      case RENEW -> renewed.add(count);
      case GAP -> {}
    }
  }
}
