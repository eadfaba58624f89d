package dev.odradek.server.lab.chaos;

import static dev.odradek.protocol.message.ApiKey.CONSUMER_GROUP_HEARTBEAT;
import static dev.odradek.protocol.message.ApiKey.END_TXN;
import static dev.odradek.protocol.message.ApiKey.FETCH;
import static dev.odradek.protocol.message.ApiKey.HEARTBEAT;
import static dev.odradek.protocol.message.ApiKey.JOIN_GROUP;
import static dev.odradek.protocol.message.ApiKey.OFFSET_COMMIT;
import static dev.odradek.protocol.message.ApiKey.PRODUCE;
import static dev.odradek.protocol.message.ApiKey.SYNC_GROUP;
import static dev.odradek.protocol.message.ApiKey.TXN_OFFSET_COMMIT;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.server.lab.chaos.ChaosFault.Evict;
import dev.odradek.server.lab.chaos.ChaosFault.Leaders;
import dev.odradek.server.lab.chaos.ChaosFault.Move;
import dev.odradek.server.lab.chaos.ChaosFault.NextRequest;
import dev.odradek.server.lab.chaos.ChaosFault.Rebalance;
import dev.odradek.server.lab.chaos.ChaosFault.Restart;
import dev.odradek.server.lab.rule.FaultEffect;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/**
 * The endless series of faults that a seed gives for a cluster's broker ids. They come about every
 * 100 ms at first, so that a short test meets some. The pauses then grow, to about 5 s, so that an
 * application which is slow to recover still gets its work done.
 */
public final class ChaosSchedule {
  private static final int FIRST_MEAN_PAUSE_MS = 100;
  private static final int MAX_MEAN_PAUSE_MS = 5000;

  /** The mean pause grows by this fraction of the time that has passed. */
  private static final int SLOWDOWN_DIVISOR = 10;

  private static final int MAX_DOWN_MS = 300;
  private static final int MAX_DELAY_MS = 500;
  private static final int MAX_MEMBER_RANK = 12;

  /** Admin requests are left alone, because a test's set-up is not what is being tested. */
  private static final List<ApiKey> WRITES =
      List.of(
          PRODUCE,
          PRODUCE,
          PRODUCE,
          PRODUCE,
          OFFSET_COMMIT,
          OFFSET_COMMIT,
          TXN_OFFSET_COMMIT,
          END_TXN);

  private static final List<ApiKey> REQUESTS =
      List.of(
          PRODUCE,
          PRODUCE,
          FETCH,
          FETCH,
          OFFSET_COMMIT,
          HEARTBEAT,
          JOIN_GROUP,
          SYNC_GROUP,
          CONSUMER_GROUP_HEARTBEAT,
          END_TXN);

  /** A fault, and how long after the end of the one before it begins. */
  public record Step(long pauseMs, ChaosFault fault) {
    @Override
    public String toString() {
      return "after %d ms, %s".formatted(pauseMs, fault);
    }
  }

  private final Random random;
  private final List<Integer> brokers;
  private long elapsedMs;

  public ChaosSchedule(long seed, List<Integer> brokers) {
    // Random's series is fixed by its specification, but near seeds begin with near numbers.
    random = new Random(new SplittableRandom(seed).nextLong());
    this.brokers = brokers;
  }

  public Step next() {
    int meanMs =
        (int) Math.min(MAX_MEAN_PAUSE_MS, FIRST_MEAN_PAUSE_MS + elapsedMs / SLOWDOWN_DIVISOR);
    long pauseMs = elapsedMs == 0 ? 1 : 1 + random.nextInt(2 * meanMs);
    elapsedMs += pauseMs;
    return new Step(pauseMs, nextFault());
  }

  private ChaosFault nextFault() {
    int percent = random.nextInt(brokers.size() > 1 ? 100 : 75);
    if (percent < 30) {
      return new NextRequest(pick(WRITES), new FaultEffect.Disconnect(true));
    }
    if (percent < 40) {
      return new NextRequest(pick(REQUESTS), new FaultEffect.Disconnect(false));
    }
    if (percent < 50) {
      return new NextRequest(
          pick(REQUESTS), new FaultEffect.Delay(1 + random.nextInt(MAX_DELAY_MS)));
    }
    if (percent < 62) {
      return new Rebalance();
    }
    if (percent < 68) {
      return new Evict(1 + random.nextInt(MAX_MEMBER_RANK));
    }
    int broker = pick(brokers);
    if (percent < 75) {
      return new Restart(broker, random.nextBoolean(), random.nextInt(MAX_DOWN_MS));
    }
    Leaders leaders =
        percent < 88 ? Leaders.PARTITIONS : percent < 96 ? Leaders.GROUPS : Leaders.TRANSACTIONS;
    return new Move(leaders, broker, pick(brokers.stream().filter(id -> id != broker).toList()));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
