package dev.odradek.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.odradek.platform.Threads;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.server.lab.Lab;
import dev.odradek.server.lab.Node;
import dev.odradek.server.lab.Plan;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FaultHandlerTest {
  @Test
  void aBrokerThatThrowsWhileItFollowsTheMetadataStopsAndFailsItsOwnersNextCall() {
    var plan = new Plan();
    plan.brokers(3);
    try (Lab lab = Lab.start(plan)) {
      lab.topics().create("orders", 1, Map.of());
      Node second = lab.nodes().get(2);
      lab.awakeBrokers()
          .get(1)
          .insides()
          .replicas()
          .find(new TopicPartition("orders", 0))
          .watchers()
          .add(new ThrowingOnce());

      var unused = catchThrowable(lab.nodes().get(1)::stop);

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

  @Test
  void anErrorThatEndsAThreadIsAFaultAndAnExceptionInAChoreIsNot() {
    var faults = new FaultHandler(1);
    var pool = Threads.pool("test", 1, faults);

    pool.execute(() -> Integer.parseInt("chore"));
    pool.execute(
        () -> {
          throw new NoClassDefFoundError("Gone");
        });
    Threads.finish(pool);

    assertThat(faults.whenFailed().getNow("")).contains("NoClassDefFoundError");
  }
}
