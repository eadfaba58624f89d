package dev.odradek.compat;

import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.engine.LabBuilder;
import java.io.IOException;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Provides the broker that {@code -Dbootstrap.servers} names, or else starts one Odradek cluster
 * for the whole test run. With {@code -Dbrokers=3} the tests talk to its last broker, which is not
 * the controller.
 */
public final class SharedBrokerExtension implements BeforeAllCallback {
  private static final int BROKERS = Integer.getInteger("brokers", 1);

  private String address = System.getProperty("bootstrap.servers");

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    if (address == null) {
      address =
          context
              .getRoot()
              .getStore(ExtensionContext.Namespace.GLOBAL)
              .getOrComputeIfAbsent(EmbeddedCluster.class, type -> start(), EmbeddedCluster.class)
              .broker(BROKERS)
              .address();
      if (SecuredMode.IS_ON) {
        SecuredMode.authorizeUser(address);
      }
    }
  }

  private static EmbeddedCluster start() {
    // The broker runs outside the testkit's class loader, because Netty's leak reports from in
    // there would not fail the test.
    EmbeddedCluster.Builder builder =
        new LabBuilder().brokers(BROKERS).setting("offsets.topic.num.partitions", "50");
    if (SecuredMode.IS_ON) {
      SecuredMode.brokerConfig().forEach(builder::setting);
    }
    return builder.start();
  }

  String address() {
    return address;
  }
}
