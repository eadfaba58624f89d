package dev.odradek.integration.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.integration.LogCapture;
import dev.odradek.platform.LocalDisk;
import dev.odradek.server.broker.Broker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SlowStartTest extends OwnBrokerTestBase {
  @Test
  void aLongRecoverySaysHowFarItHasGot() throws IOException {
    newTopic(3).append("a");
    stop();
    var slow =
        new LocalDisk() {
          @Override
          public List<Path> list(Path path) throws IOException {
            if (path.endsWith(topic + "-1")) {
              clock.advance(Duration.ofSeconds(5));
            }
            return super.list(path);
          }
        };

    try (var log = new LogCapture();
        Broker started = Broker.start(config, slow, clock)) {
      assertThat(log.linesWith(topic + "-1 is number 2 of 3")).isNotEmpty();
    }
  }
}
