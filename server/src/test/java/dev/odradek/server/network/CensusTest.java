package dev.odradek.server.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.platform.ManualClock;
import dev.odradek.server.api.Peer;
import dev.odradek.server.settings.BrokerSettings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CensusTest {
  private final Census census =
      new Census(
          new BrokerSettings(
              Map.of(
                  "listeners", "INSIDE://localhost:1,OUTSIDE://localhost:2",
                  "listener.security.protocol.map", "INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT",
                  "inter.broker.listener.name", "INSIDE")),
          160,
          new ManualClock());

  private long admittedOfAThousand(String listener) {
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
    return IntStream.range(0, 1000)
        .filter(i -> census.admit(new Peer(listener, address, address)))
        .count();
  }

  @Test
  void theListenerBetweenBrokersHasSomeDescriptorsToItselfAndNoMore() {
    assertThat(admittedOfAThousand("OUTSIDE")).isEqualTo(150);
    assertThat(admittedOfAThousand("INSIDE")).isEqualTo(10);
  }
}
