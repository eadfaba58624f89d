package dev.odradek.compat.application;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.SharedBrokerTestBase;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StreamsTest extends SharedBrokerTestBase {
  @Test
  void aWindowedCountGoesOnExactlyFromARestoredStore(@TempDir Path state) throws Exception {
    try (var counter = new WordCounter(address(), topic, 1)) {
      counter.write(0, "to be or not to be");
      counter.write(1, "be quick");
      counter.start(state.resolve("first"));
      counter.awaitCount("to@0", 2);
      counter.awaitCount("be@0", 2);
      counter.awaitCount("be@1", 1);
      counter.stop();

      counter.write(0, "to see");
      counter.start(state.resolve("second"));

      counter.awaitCount("to@0", 3);
      assertThat(counter.restoredRecords()).isPositive();
    }
  }
}
