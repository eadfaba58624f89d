package dev.odradek.log;

import static dev.odradek.log.LogFixture.batch;
import static dev.odradek.log.LogFixture.resealed;
import static dev.odradek.log.LogFixture.sentBy;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_PRODUCER_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.log.state.Producer;
import dev.odradek.log.state.ProducerBudget;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.Clearance;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** More producers than the heap has room for. */
class ProducerBudgetTest extends LogTestBase {
  /** Room for a hundred producers with one batch each. */
  private static final int BUDGET_BYTES = 8000;

  @TempDir Path elsewhere;

  private void restartWithSmallBudget() throws IOException {
    it.budget = new ProducerBudget(BUDGET_BYTES);
    it.restart();
  }

  private static BatchView batchOf(long producer, int sequence) {
    return sentBy(producer, 0, sequence, batch(1000 + producer, "x"));
  }

  private static BatchView transactionalBatchOf(long producer) {
    BatchView batch = batchOf(producer, 0);
    batch.buffer().setShort(21, 0x10);
    return resealed(batch);
  }

  private void writeOnceEach(LogFixture log, int fromId, int untilId) throws IOException {
    for (int id = fromId; id < untilId; id++) {
      log.clock.advance(Duration.ofMillis(1));
      assertThat(log.append(batchOf(id, 0)).error()).isEqualTo(NONE);
    }
  }

  /** Sends a batch as a leader does, which searches the log when the state cannot tell. */
  private long offsetOfRetry(BatchView batch) throws IOException {
    Appended answer =
        it.log.append(batch, Clearance.NOT_ASKED.stoppingAtUnknownProducer(), 0, it.settings);
    if (answer.error() != UNKNOWN_PRODUCER_ID) {
      return answer.baseOffset();
    }
    var search = new RetrySearch(it.log, batch);
    assertThat(search.isNeeded()).isTrue();
    return search.run().map(Appended::baseOffset).orElse(-1L);
  }

  @Test
  void theIdlestMakeWayInWhicheverPartitionTheyAre() throws IOException {
    restartWithSmallBudget();
    writeOnceEach(it, 0, 50);
    try (var other = new LogFixture(elsewhere)) {
      other.budget = it.budget;
      other.restart();
      other.clock.advance(Duration.ofSeconds(1));

      writeOnceEach(other, 100, 190);

      assertThat(it.budget.usedBytes()).isBetween(BUDGET_BYTES / 2L, (long) BUDGET_BYTES);
      assertThat(it.log.producers()).hasSizeLessThanOrEqualTo(10);
      assertThat(other.log.producers()).hasSizeGreaterThan(70);
    }
    it.log.close();
    assertThat(it.budget.usedBytes()).as("once the logs are closed").isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"running", "stopped", "killed", "truncated", "unlimited before"})
  void everyRetryIsStillRecognized(String history) throws IOException {
    if (!history.equals("unlimited before")) {
      restartWithSmallBudget();
    }
    it.rollAtBytes(10_000);
    writeOnceEach(it, 0, 401);
    it.runBackground();
    switch (history) {
      case "stopped", "unlimited before" -> restartWithSmallBudget();
      case "truncated" -> new Truncation(it.log).cutFrom(400);
      case "killed" -> {
        it.kill();
        it.open();
      }
      default -> {}
    }

    assertThat(it.log.producers()).hasSizeBetween(1, 100);
    assertThat(it.budget.usedBytes()).isEqualTo(80L * it.log.producers().size());
    for (int id = 0; id < 400; id++) {
      assertThat(offsetOfRetry(batchOf(id, 0))).isEqualTo(id);
    }
  }

  @Test
  void aRetryIsRecognizedAfterItsEvictedProducerHasWrittenAgain() throws IOException {
    restartWithSmallBudget();
    writeOnceEach(it, 0, 200);

    assertThat(offsetOfRetry(batchOf(7, 1))).as("a batch that is new").isEqualTo(-1);
    it.append(batchOf(7, 1));

    assertThat(offsetOfRetry(batchOf(7, 0))).isEqualTo(7);
  }

  @Test
  void aBatchThatIsNewerThanAllThatWereEvictedNeedsNoSearch() throws IOException {
    restartWithSmallBudget();
    writeOnceEach(it, 0, 200);

    assertThat(new RetrySearch(it.log, sentBy(7, 0, 1, batch(5000, "x"))).isNeeded()).isFalse();
    assertThat(new RetrySearch(it.log, sentBy(900, 0, 0, batch(0, "x"))).isNeeded()).isFalse();
  }

  @Test
  void anOpenTransactionStaysAndTooManyAreRefused() throws IOException {
    restartWithSmallBudget();
    int opened = 0;
    while (opened < 100 && it.append(transactionalBatchOf(opened)).error() == NONE) {
      opened++;
    }
    assertThat(it.append(transactionalBatchOf(opened)).error()).isEqualTo(NOT_ENOUGH_REPLICAS);

    writeOnceEach(it, 100, 400);
    it.restart();

    assertThat(it.log.producers()).filteredOn(Producer::isInTransaction).hasSize(opened);
    assertThat(it.log.view().stableOffset()).isZero();
    assertThat(it.budget.usedBytes()).isLessThanOrEqualTo(BUDGET_BYTES);
  }

  @Test
  void aFollowerKeepsToTheBudgetToo() throws IOException {
    restartWithSmallBudget();

    for (int id = 0; id < 400; id++) {
      BatchView copy = batchOf(id, 0);
      copy.assignPosition(id, 0);
      it.log.appendCopy(copy, it.settings);
    }

    assertThat(it.budget.usedBytes()).isLessThanOrEqualTo(BUDGET_BYTES);
    assertThat(offsetOfRetry(batchOf(3, 0))).isEqualTo(3);
  }
}
