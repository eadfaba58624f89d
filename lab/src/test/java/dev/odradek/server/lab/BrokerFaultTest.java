package dev.odradek.server.lab;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.odradek.protocol.TopicPartition;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BrokerFaultTest {
  @Test
  void aBrokerThatThrowsWhileItFollowsTheMetadataStopsAndFailsItsOwnersNextCall() {
    var config = new TestClusterConfig();
    config.brokers(3);
    try (TestCluster lab = TestCluster.start(config)) {
      lab.topics().create("orders", 1, Map.of());
      TestBroker second = lab.brokers().get(2);
      lab.responsiveBrokers()
          .get(1)
          .components()
          .replicas()
          .find(new TopicPartition("orders", 0))
          .changeListeners()
          .add(new ThrowingOnce());

      var unused = catchThrowable(lab.brokers().get(1)::stop);

      await().pollDelay(Duration.ZERO).until(() -> !second.isRunning());
      assertThatIllegalStateException()
          .isThrownBy(lab::bootstrapServers)
          .withMessageContainingAll("Broker 2 has stopped after a fault", "a broken invariant");
    }
  }

  private static final class ThrowingOnce implements Runnable {
    private boolean hasThrown;

    @Override
    public void run() {
      if (!hasThrown && Thread.currentThread().getName().contains("metadata")) {
        hasThrown = true;
        throw new IllegalArgumentException("a broken invariant");
      }
    }
  }
}
