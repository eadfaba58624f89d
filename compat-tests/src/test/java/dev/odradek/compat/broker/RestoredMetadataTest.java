package dev.odradek.compat.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.Batch;
import dev.odradek.compat.TopicWire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A broker that runs alone, and whose metadata/journal is put back from a copy. */
class RestoredMetadataTest extends OwnBrokerTest {
  @Test
  void aNewClusterBeginsAtProducerIdZero() {
    TopicWire orders = newTopic(1);

    assertThat(orders.newProducerId()).isZero();
    assertThat(orders.newProducerId()).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNewProducersFirstBatchIsNotTakenForAnEarlierOnesRetry(boolean copyHasGivenIds)
      throws IOException {
    TopicWire orders = newTopic(1);
    if (copyHasGivenIds) {
      orders.newProducerId();
      orders = afterRestart(orders);
    }
    Path journal = folder.resolve("metadata/journal");
    byte[] copy = Files.readAllBytes(journal);
    orders.produce(Batch.of("before").from(orders.newProducerId(), 0, 0));
    stop();

    Files.write(journal, copy);
    orders = afterRestart(orders);
    orders.produce(Batch.of("after").from(orders.newProducerId(), 0, 0));

    assertThat(orders.values()).containsExactly("before", "after");
  }

  private TopicWire afterRestart(TopicWire topic) {
    stop();
    clock.advance(Duration.ofMillis(100));
    return topic.over(connect());
  }
}
