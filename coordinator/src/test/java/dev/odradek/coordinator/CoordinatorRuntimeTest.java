package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_SERVER_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.coordinator.runtime.CoordinatorBudget;
import dev.odradek.coordinator.runtime.CoordinatorContext;
import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.coordinator.runtime.CoordinatorRuntime;
import dev.odradek.coordinator.runtime.CoordinatorShard;
import dev.odradek.coordinator.runtime.CoordinatorTimer;
import dev.odradek.coordinator.runtime.ShardRuntime;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the runtime by itself, under a shard that only keeps a list of words. */
class CoordinatorRuntimeTest {
  /** A word in lower case allows its batch to be split. */
  private record Word(String text) implements CoordinatorRecord {
    @Override
    public byte[] key() {
      return text.getBytes(UTF_8);
    }

    @Override
    public byte[] value() {
      return key();
    }

    @Override
    public boolean allowsBatchSplit() {
      return Character.isLowerCase(text.charAt(0));
    }
  }

  private final class WordShard implements CoordinatorShard<Word> {
    final ShardRuntime<Word, WordShard> runtime;
    final List<String> words = new ArrayList<>();

    WordShard(ShardRuntime<Word, WordShard> runtime) {
      this.runtime = runtime;
    }

    @Override
    public Word decode(byte[] key, byte[] value) {
      return new Word(new String(key, UTF_8));
    }

    @Override
    public void apply(Word record, long producerId) {
      words.add(record.text());
      runtime.account().charge(0, 1);
    }

    @Override
    public void onLoaded() {
      events.add("loaded " + words + " in epoch " + runtime.leaderEpoch());
    }

    @Override
    public void onTimer(String key) {
      events.add("timer " + key + " at " + clock.monotonicMs());
    }

    @Override
    public void onUnloaded() {
      events.add("unloaded");
    }

    ErrorCode append(String texts) {
      return runtime.execute(
          () -> runtime.append(Stream.of(texts.split(" ", -1)).map(Word::new).toList(), null),
          error -> error);
    }
  }

  private final ManualClock clock = new ManualClock();
  private final InMemoryCoordinatorLog log = new InMemoryCoordinatorLog();
  private final Queue<Runnable> loads = new ArrayDeque<>();
  private final List<String> events = new ArrayList<>();
  private final CoordinatorBudget budget = new CoordinatorBudget(1000, "words", "Use fewer", clock);
  private final CoordinatorRuntime<Word, WordShard> runtime =
      new CoordinatorRuntime<>(
          "words",
          new CoordinatorContext(
              1, 1000, (name, epoch) -> log, clock, loads::add, () -> completedFuture(null)),
          budget,
          WordShard::new);

  @BeforeEach
  void becomeLeader() {
    elect(1, 0);
    loads.remove().run();
    events.clear();
  }

  private void elect(int leader, int epoch) {
    runtime.onChange(
        GroupCoordinatorFixture.snapshot(
            List.of(GroupCoordinatorFixture.topic("words", new Uuid(2, 2), 1, leader, epoch))));
  }

  private WordShard shard() {
    return runtime.loadedShards().findFirst().orElseThrow();
  }

  private CompletableFuture<ErrorCode> request() {
    return runtime.withShard(0, error -> error, shard -> completedFuture(NONE));
  }

  @Test
  void aNewLeaderEpochReplacesTheShardWithOneBuiltFromTheLog() {
    WordShard old = shard();
    old.append("a b");
    log.stored.remove(1);

    elect(1, 2);
    loads.remove().run();

    assertThat(events).containsExactly("unloaded", "loaded [a] in epoch 2");
    assertThat(old.append("c")).isEqualTo(NOT_COORDINATOR);
    assertThat(log.stored).hasSize(1);
    assertThat(budget.activeBytes()).isEqualTo(1);
  }

  @Test
  void aLoadThatOutlivesItsLeadershipIsDiscardedAndChargedNothing() {
    shard().append("a");
    elect(1, 1);
    var waiting = request();

    elect(2, 2);
    loads.remove().run();

    assertThat(waiting).isCompletedWithValue(NOT_COORDINATOR);
    assertThat(events).containsExactly("unloaded");
    assertThat(budget.activeBytes()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "a b,2,NONE,2",
    "a b c d e,2,NONE,5",
    "a b C,2,RECORD_LIST_TOO_LARGE,0",
    "A B,2,NONE,2",
    "a,0,RECORD_LIST_TOO_LARGE,0"
  })
  void aBatchThatIsTooLargeIsSplitOnlyIfAllItsRecordsAllowIt(
      String words, int maxBatchRecords, ErrorCode error, int appended) {
    log.maxBatchRecords = maxBatchRecords;

    assertThat(shard().append(words)).isEqualTo(error);
    assertThat(log.stored).hasSize(appended);
    assertThat(shard().words).isEqualTo(List.of(words.split(" ", -1)).subList(0, appended));
  }

  @Test
  void anOperationThatThrowsUnloadsTheShardForOneSecond() {
    log.afterAppend = InMemoryCoordinatorLog.throwing(false);

    assertThat(shard().append("a")).isEqualTo(UNKNOWN_SERVER_ERROR);
    clock.advance(Duration.ofMillis(999));
    assertThat(loads).isEmpty();
    assertThat(request()).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE);

    clock.advance(Duration.ofMillis(1));
    loads.remove().run();
    assertThat(events).containsExactly("unloaded", "loaded [a] in epoch 0");
  }

  @Test
  void deferredActionsRunAfterTheirOwnOperationAndWithoutTheLock() {
    ShardRuntime<Word, WordShard> shardRuntime = shard().runtime;

    shardRuntime.execute(
        () -> {
          shardRuntime.afterUnlock(() -> events.add("locked: " + Thread.holdsLock(shardRuntime)));
          shard().append("nested");
          return events.add("operation ends");
        },
        error -> false);

    assertThat(events).containsExactly("operation ends", "locked: false");
  }

  @Test
  void aKeysTimerFiresAtItsEarliestDeadlineAndNotAfterAnUnload() {
    CoordinatorTimer timer = shard().runtime.timer();
    timer.scheduleNoLaterThan("a", 30);
    timer.scheduleNoLaterThan("a", 10);
    timer.scheduleNoLaterThan("a", 20);
    timer.scheduleNoLaterThan("b", 100);

    clock.advance(Duration.ofMillis(50));
    elect(2, 1);

    assertThat(events).containsExactly("timer a at 10", "unloaded");
    assertThat(clock.pendingTimers()).isZero();
  }
}
