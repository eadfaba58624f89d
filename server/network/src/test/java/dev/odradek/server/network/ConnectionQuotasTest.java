package dev.odradek.server.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.platform.ManualClock;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.request.ConnectionInfo;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConnectionQuotasTest {
  private final ConnectionQuotas connectionQuotas =
      new ConnectionQuotas(
          new BrokerConfig(
              Map.of(
                  "listeners", "INSIDE://localhost:1,OUTSIDE://localhost:2",
                  "listener.security.protocol.map", "INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT",
                  "inter.broker.listener.name", "INSIDE")),
          160,
          new ManualClock());

  private long admittedOutOfAThousand(String listener) {
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
    return IntStream.range(0, 1000)
        .filter(i -> connectionQuotas.tryAdmit(new ConnectionInfo(listener, address, address)))
        .count();
  }

  @Test
  void aSixteenthOfTheFileDescriptorsIsReservedForTheInterBrokerListener() {
    assertThat(admittedOutOfAThousand("OUTSIDE")).isEqualTo(150);
    assertThat(admittedOutOfAThousand("INSIDE")).isEqualTo(10);
  }
}
