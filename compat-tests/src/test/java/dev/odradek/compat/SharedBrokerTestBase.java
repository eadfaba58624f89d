package dev.odradek.compat;

import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A test that any Kafka broker with default settings should pass. */
public abstract class SharedBrokerTestBase extends BrokerTestBase {
  @RegisterExtension static final SharedBrokerExtension BROKER = new SharedBrokerExtension();

  /** Raw requests all go to one broker, so the group is one that it coordinates. */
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
