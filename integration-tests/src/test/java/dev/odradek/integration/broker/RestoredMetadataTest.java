package dev.odradek.integration.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests a standalone broker whose {@code metadata/journal} is restored from an older copy. */
class RestoredMetadataTest extends OwnBrokerTestBase {
  @Test
  void aNewClusterBeginsAtProducerIdZero() {
    WireTopic orders = newTopic(1);

    assertThat(orders.newProducerId()).isZero();
    assertThat(orders.newProducerId()).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNewProducersFirstBatchIsNotTakenForAnEarlierOnesRetry(boolean copyHasGivenIds)
      throws IOException {
    WireTopic orders = newTopic(1);
    if (copyHasGivenIds) {
      orders.newProducerId();
      orders = afterRestart(orders);
    }
    Path journal = dir.resolve("metadata/journal");
    byte[] copy = Files.readAllBytes(journal);
    orders.produce(TestBatch.of("before").withProducer(orders.newProducerId(), 0, 0));
    stop();

    Files.write(journal, copy);
    orders = afterRestart(orders);
    orders.produce(TestBatch.of("after").withProducer(orders.newProducerId(), 0, 0));

    assertThat(orders.values()).containsExactly("before", "after");
  }

  private WireTopic afterRestart(WireTopic topic) {
    stop();
    clock.advance(Duration.ofMillis(100));
    return topic.over(connect());
  }
}
