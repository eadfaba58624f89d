package dev.odradek.compat;

import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The base of tests that any Kafka broker with the default config should pass. They all share one
 * broker.
 */
public abstract class SharedBrokerTestBase extends BrokerTestBase {
  @RegisterExtension static final SharedBrokerExtension BROKER = new SharedBrokerExtension();

  /**
   * Picks a group id that the connected broker coordinates, because all raw requests go to that
   * broker.
   */
  @BeforeEach
  final void chooseGroup() {
    WireClient wire = connect();
    if (wire.metadata().brokers().size() > 1) {
      while (new WireClassicMember(wire, group).coordinator().nodeId() != wire.brokerId()) {
        group = "group-" + UUID.randomUUID();
      }
    }
  }

  @Override
  protected String address() {
    return BROKER.address();
  }
}
