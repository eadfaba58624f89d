package dev.odradek.integration.security;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.AclRules;
import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.WireClient;
import dev.odradek.integration.LogCapture;
import dev.odradek.integration.broker.OwnBrokerTestBase;
import dev.odradek.platform.StartupException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterEach;

/**
 * The base of tests on a broker with SASL and ACLs. Each password is the user name followed by
 * "-secret", and "admin" is a super user.
 */
abstract class SecuredTestBase extends OwnBrokerTestBase {
  static final String PLAIN_MODULE = "org.apache.kafka.common.security.plain.PlainLoginModule";

  final LogCapture log = new LogCapture();

  SecuredTestBase() {
    config.put("listeners", "SASL_PLAINTEXT://localhost:0");
    config.put("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512");
    config.put(
        "listener.name.sasl_plaintext.plain.sasl.jaas.config",
        Stream.of("admin", "alice", "bob", "carol", "dave")
            .map(user -> "user_%1$s=\"%1$s-secret\"".formatted(user))
            .collect(joining(" ", PLAIN_MODULE + " required ", ";")));
    config.put("connection.failed.authentication.delay.ms", "0");
    config.put("authorizer.class.name", SecuredMode.AUTHORIZER);
    config.put("super.users", "User:nobody; User:admin");
    config.put("transaction.state.log.num.partitions", "1");
  }

  @AfterEach
  void noSecretWasLoggedAndNothingBroke() {
    log.close();
    assertThat(log.linesWith("-secret")).isEmpty();
    assertThat(log.linesWith("a fault in the broker")).isEmpty();
  }

  WireClient unauthenticated() {
    return closeLater(new WireClient(address(), null));
  }

  WireClient as(String user) {
    return unauthenticated().logIn(user, user + "-secret");
  }

  @Override
  protected WireClient connect() {
    return as("admin");
  }

  @Override
  protected WireClient connect(int brokerId) {
    return connect();
  }

  @Override
  protected Admin admin() {
    return closeLater(Admin.create(clientConfig("PLAIN", "admin", "admin-secret")));
  }

  Map<String, Object> clientConfig(String mechanism, String user, String password) {
    String entry = SecuredMode.scramEntry(user, password);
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
    AclRules.add(connect(), user, rules);
  }

  void assertStartFails(String... parts) {
    assertThatThrownBy(this::broker)
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll(parts)
        .hasMessageNotContaining("-secret");
  }
}
