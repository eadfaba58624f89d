package dev.odradek.compat;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;

/**
 * The mode that {@code -Dsecured} turns on: the shared broker has SASL_SSL and ACLs, and every
 * client authenticates as a user whom ACLs allow everything.
 */
public final class SecuredMode {
  public static final boolean IS_ON = Boolean.getBoolean("secured");
  public static final String USER = "alice";
  public static final String PASSWORD = "alice-secret";
  public static final String AUTHORIZER = "org.apache.kafka.metadata.authorizer.StandardAuthorizer";

  private static final TestCertificates CERTIFICATES =
      IS_ON ? TestCertificates.named("broker") : null;
  private static final SSLContext TLS = IS_ON ? CERTIFICATES.clientContext(null) : null;
  private static final Map<String, String> CLIENT_CONFIG =
      !IS_ON
          ? Map.of()
          : Map.of(
              "security.protocol",
              "SASL_SSL",
              "ssl.truststore.location",
              CERTIFICATES.asStore("JKS").toString(),
              "ssl.truststore.password",
              TestCertificates.PASSWORD,
              "sasl.mechanism",
              "SCRAM-SHA-512",
              "sasl.jaas.config",
              scramEntry(USER, PASSWORD));

  private SecuredMode() {}

  public static String scramEntry(String user, String password) {
    return "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
        .formatted(user, password);
  }

  /**
   * Returns a secured broker's config. The super user is "broker", with the password
   * "broker-secret".
   */
  public static Map<String, String> brokerConfig(TestCertificates certificates) {
    return Map.of(
        "listeners",
        "SASL_SSL://localhost:0",
        "ssl.keystore.type",
        "PEM",
        "ssl.keystore.location",
        certificates.keyFile().toString(),
        "ssl.truststore.type",
        "PEM",
        "ssl.truststore.location",
        certificates.authorityFile().toString(),
        "sasl.enabled.mechanisms",
        "SCRAM-SHA-512,PLAIN",
        "sasl.scram.users",
        "broker:broker-secret," + USER + ":" + PASSWORD,
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config",
        scramEntry("broker", "broker-secret"),
        "authorizer.class.name",
        AUTHORIZER,
        "super.users",
        "User:broker");
  }

  static Map<String, String> brokerConfig() {
    return brokerConfig(CERTIFICATES);
  }

  static void authorizeUser(String address) throws IOException {
    try (WireClient wire = new WireClient(address, TLS).logIn("broker", "broker-secret")) {
      AclRules.add(
          wire,
          USER,
          "All Topic *",
          "All Group *",
          "All TransactionalId *",
          "All Cluster kafka-cluster");
    }
  }

  static WireClient connect(String address) {
    return IS_ON
        ? new WireClient(address, TLS).logIn(USER, PASSWORD)
        : new WireClient(address, null);
  }

  /** Returns a client's config, with the TLS and SASL keys added if the mode is on. */
  public static Map<String, Object> clientConfig(Map<String, ?> config) {
    Map<String, Object> all = new HashMap<>(CLIENT_CONFIG);
    all.putAll(config);
    return all;
  }

  /** Returns the TLS and SASL keys as lines of a properties file, once for each prefix. */
  public static String clientProperties(String... prefixes) {
    return Stream.of(prefixes)
        .flatMap(prefix -> CLIENT_CONFIG.entrySet().stream().map(each -> prefix + each + "\n"))
        .collect(joining());
  }

  /** Returns the credentials as environment variables, for the programs in {@code clients/}. */
  public static Map<String, String> environment() {
    return IS_ON
        ? Map.of(
            "CA_FILE",
            CERTIFICATES.authorityFile().toString(),
            "LOGIN_USER",
            USER,
            "LOGIN_PASSWORD",
            PASSWORD)
        : Map.of();
  }
}
