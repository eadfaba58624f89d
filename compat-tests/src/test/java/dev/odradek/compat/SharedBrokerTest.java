package dev.odradek.compat;

import org.junit.jupiter.api.extension.RegisterExtension;

/** A test that any Kafka broker with default settings should pass. */
public abstract class SharedBrokerTest extends BrokerTest {
  @RegisterExtension static final SharedBroker BROKER = new SharedBroker();

  @Override
  protected String address() {
    return BROKER.address();
  }
}
