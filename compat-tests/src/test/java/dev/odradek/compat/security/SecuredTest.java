package dev.odradek.compat.security;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.Grants;
import dev.odradek.compat.Log;
import dev.odradek.compat.Secured;
import dev.odradek.compat.Wire;
import dev.odradek.compat.broker.OwnBrokerTest;
import dev.odradek.platform.StartupException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterEach;

/**
 * A broker with SASL and ACLs. Each password is the user's name and "-secret", and "admin" may do
 * anything.
 */
abstract class SecuredTest extends OwnBrokerTest {
  static final String PLAIN_MODULE = "org.apache.kafka.common.security.plain.PlainLoginModule";

  final Log log = new Log();

  SecuredTest() {
    settings.put("listeners", "SASL_PLAINTEXT://localhost:0");
    settings.put("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512");
    settings.put(
        "listener.name.sasl_plaintext.plain.sasl.jaas.config",
        Stream.of("admin", "alice", "bob", "carol", "dave")
            .map(user -> "user_%1$s=\"%1$s-secret\"".formatted(user))
            .collect(joining(" ", PLAIN_MODULE + " required ", ";")));
    settings.put("connection.failed.authentication.delay.ms", "0");
    settings.put("authorizer.class.name", Secured.AUTHORIZER);
    settings.put("super.users", "User:nobody; User:admin");
    settings.put("transaction.state.log.num.partitions", "1");
  }

  @AfterEach
  void noSecretWasLoggedAndNothingBroke() {
    log.close();
    assertThat(log.linesWith("-secret")).isEmpty();
    assertThat(log.linesWith("a fault in the broker")).isEmpty();
  }

  Wire stranger() {
    return closeLater(new Wire(address(), null));
  }

  Wire as(String user) {
    return stranger().logIn(user, user + "-secret");
  }

  @Override
  protected Wire connect() {
    return as("admin");
  }

  @Override
  protected Wire connect(int brokerId) {
    return connect();
  }

  @Override
  protected Admin admin() {
    return closeLater(Admin.create(login("PLAIN", "admin", "admin-secret")));
  }

  Map<String, Object> login(String mechanism, String user, String password) {
    String entry = Secured.scramEntry(user, password);
    return new HashMap<>(
        Map.of(
            "bootstrap.servers",
            address(),
            "security.protocol",
            "SASL_PLAINTEXT",
            "sasl.mechanism",
            mechanism,
            "sasl.jaas.config",
            mechanism.equals("PLAIN") ? entry.replaceFirst("\\S+", PLAIN_MODULE) : entry));
  }

  void grant(String user, String... rules) {
    Grants.add(connect(), user, rules);
  }

  void assertStartFails(String... parts) {
    assertThatThrownBy(this::broker)
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll(parts)
        .hasMessageNotContaining("-secret");
  }
}
