package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_SERVER_ERROR;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.coordinator.transaction.Decision;
import dev.odradek.coordinator.transaction.Identity;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What transactional ids answer when their shard fails, or their 256 KiB of memory are used up. */
class TransactionCoordinatorTest {
  private final ManualClock clock = new ManualClock();
  private final MemoryLog log = new MemoryLog();
  private final TransactionCoordinator transactions =
      new TransactionCoordinator(
          new Premises(
              1, 4 << 20, (name, epoch) -> log, clock, Runnable::run, () -> completedFuture(null)),
          new TransactionTools(
              (marker, partitions) -> completedFuture(Set.of()),
              new AtomicLong()::getAndIncrement,
              Runnable::run));

  @BeforeEach
  void lead() {
    elect(0);
  }

  private void elect(int epoch) {
    transactions.onChange(
        GroupFixture.snapshot(
            List.of(GroupFixture.topic(Topic.TRANSACTION_STATE, new Uuid(2, 2), 1, 1, epoch))));
  }

  private Decision start(String id) {
    return transactions.submit(id, rules -> rules.start(Identity.NOBODY, 60_000)).getNow(null);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStateThatIsStoredButNotAppliedHasTheShardLoadedAgain(boolean isError) {
    start("payments");
    log.afterAppend = MemoryLog.throwing(isError);

    assertThat(start("payments").error()).isEqualTo(UNKNOWN_SERVER_ERROR);
    assertThat(start("payments").error()).isEqualTo(COORDINATOR_NOT_AVAILABLE);

    log.afterAppend = () -> {};
    clock.advance(Duration.ofSeconds(1));
    assertThat(start("payments").transaction().producer()).isEqualTo(new Identity(0, (short) 2));
  }

  private int fillWithIds() {
    int count = 0;
    while (count < 10_000 && start("id-" + count).error() == NONE) {
      count++;
    }
    return count;
  }

  private ErrorCode add(String id, Identity producer, int partitions) {
    Set<TopicPartition> added =
        Set.copyOf(TopicPartition.of("orders", IntStream.range(0, partitions).boxed().toList()));
    return transactions.submit(id, rules -> rules.add(producer, added)).join().error();
  }

  @Test
  void newIdsAreRefusedWhileThoseThatExistGoOn() {
    assertThat(fillWithIds()).isBetween(300, 1000);
    elect(1);

    assertThat(start("new").error()).isEqualTo(POLICY_VIOLATION);
    Identity producer = start("id-0").transaction().producer();
    assertThat(add("id-0", producer, 10)).isEqualTo(NONE);
    assertThat(add("id-0", producer, 10_000)).isEqualTo(POLICY_VIOLATION);
    assertThat(transactions.submit("id-0", rules -> rules.end(producer, true)).join().error())
        .isEqualTo(NONE);
  }

  @Test
  void theIdThatHasBeenIdleLongestMakesWayAfterAnHourButNoOpenTransactionDoes() {
    add("open", start("open").transaction().producer(), 1);
    fillWithIds();
    start("id-0");
    clock.stepWallClock(Duration.ofHours(1));

    assertThat(start("new").error()).isEqualTo(NONE);

    elect(1);
    assertThat(transactions.all())
        .containsKeys("open", "id-0", "id-3", "new")
        .doesNotContainKey("id-1");
  }

  @Test
  void aCoordinatorThatWasDeposedUnawaresEndsNoProducerOfItsSuccessor() {
    Identity known = start("known").transaction().producer();
    log.isDeposed = true;

    assertThat(add("unheard of", new Identity(9, (short) 0), 1))
        .isEqualTo(ErrorCode.NOT_COORDINATOR);
    assertThat(add("known", new Identity(known.id(), (short) 5), 1))
        .isEqualTo(ErrorCode.NOT_COORDINATOR);
  }
}
