package example;

import jakarta.enterprise.context.ApplicationScoped;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Outgoing;

/** The application under test. */
@ApplicationScoped
public class Cashier {
  @Incoming("orders")
  @Outgoing("receipts")
  public String charge(String order) {
    return "paid for " + order;
  }
}
