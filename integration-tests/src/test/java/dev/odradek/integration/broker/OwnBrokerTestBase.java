package dev.odradek.integration.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.server.broker.Broker;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * The base of tests with an in-process Odradek broker of their own, which has a manual clock and a
 * disk that can be made to fail.
 */
public abstract class OwnBrokerTestBase extends BrokerTestBase {
  protected final ManualClock clock = new ManualClock();
  protected final FaultyDisk disk = new FaultyDisk();
  protected final Map<String, String> config =
      new HashMap<>(
          Map.of("listeners", "PLAINTEXT://localhost:0", "offsets.topic.num.partitions", "3"));
  @TempDir protected Path dir;
  private Broker broker;

  /** Returns the broker. It starts on first use, so that a test can change its config first. */
  protected Broker broker() {
    if (broker == null) {
      config.putIfAbsent("log.dirs", dir.toString());
      broker = Broker.start(config, disk, clock);
    }
    return broker;
  }

  @Override
  protected String address() {
    return "localhost:" + broker().port();
  }

  /** Stops the broker. The next connection starts it again. */
  protected void stop() {
    if (broker != null) {
      broker.close();
      broker = null;
    }
  }

  protected Admin admin() {
    return closeLater(Admin.create(Map.of("bootstrap.servers", address())));
  }

  @AfterEach
  protected void aStoppedBrokerHoldsNothing() {
    stop();
    assertThat(disk.openFiles()).as("open files").isZero();
    assertThat(clock.pendingTimers()).as("timers").isZero();
  }
}
