package dev.odradek.server.settings;

import static dev.odradek.metadata.settings.Domain.FLAG;
import static dev.odradek.metadata.settings.Domain.LIST;
import static dev.odradek.metadata.settings.Domain.SECRET;
import static dev.odradek.metadata.settings.Domain.TEXT;
import static dev.odradek.metadata.settings.Domain.int32;
import static dev.odradek.metadata.settings.Domain.int64;
import static dev.odradek.metadata.settings.Domain.oneOf;
import static dev.odradek.metadata.settings.Domain.someOf;

import dev.odradek.metadata.settings.Domain;
import dev.odradek.metadata.settings.Setting;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The broker settings that say who gets in, and to what. A constant's name is the setting's; its
 * arguments are the domain, the default, and what it does.
 */
@SuppressWarnings("ImmutableEnumChecker") // Settings are records of immutable parts.
public enum SecuritySetting {
  SECURITY_INTER_BROKER_PROTOCOL(
      oneOf("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"),
      null,
      "The older way to name the listener between brokers."),
  SSL_KEYSTORE_TYPE(
      oneOf("JKS", "PKCS12", "PEM"), "JKS", "The form of the broker's key and certificate."),
  SSL_KEYSTORE_LOCATION(TEXT, null, "The file that has them. It is read again when it changes."),
  SSL_KEYSTORE_PASSWORD(SECRET, null, "That file's password."),
  SSL_KEYSTORE_KEY(SECRET, null, "In place of a file, the key as PKCS #8 in PEM."),
  SSL_KEYSTORE_CERTIFICATE_CHAIN(SECRET, null, "That key's certificates, in PEM."),
  SSL_KEY_PASSWORD(SECRET, null, "The key's own password, if it has one."),
  SSL_TRUSTSTORE_TYPE(
      oneOf("JKS", "PKCS12", "PEM"),
      "JKS",
      "The form of the certificates that vouch for clients and other brokers."),
  SSL_TRUSTSTORE_LOCATION(TEXT, null, "The file that has them. It is read again when it changes."),
  SSL_TRUSTSTORE_PASSWORD(SECRET, null, "That file's password."),
  SSL_TRUSTSTORE_CERTIFICATES(SECRET, null, "In place of a file, the certificates in PEM."),
  SSL_CLIENT_AUTH(
      oneOf("none", "requested", "required"),
      "none",
      "Whether clients show a certificate. On SASL_SSL it counts only with the listener's prefix."),
  SSL_PRINCIPAL_MAPPING_RULES(
      TEXT, "DEFAULT", "How a certificate's subject becomes a user's name."),
  SSL_ENABLED_PROTOCOLS(LIST, "TLSv1.2,TLSv1.3", "The versions of TLS that are spoken."),
  SSL_CIPHER_SUITES(LIST, null, "The ciphers, if not the JVM's own choice."),
  SSL_ENDPOINT_IDENTIFICATION_ALGORITHM(
      oneOf("https", ""),
      "https",
      "If it is empty, other brokers' certificates need not name their hosts."),
  SSL_KEYMANAGER_ALGORITHM(TEXT, "SunX509", "The JVM's way to choose a key."),
  SSL_TRUSTMANAGER_ALGORITHM(TEXT, "PKIX", "The JVM's way to check a certificate."),
  SSL_SECURE_RANDOM_IMPLEMENTATION(TEXT, null, "The JVM's source of random numbers for TLS."),
  SASL_ENABLED_MECHANISMS(
      someOf("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "GSSAPI"),
      null,
      "How clients may log in. GSSAPI stops the start."),
  SASL_MECHANISM_INTER_BROKER_PROTOCOL(
      TEXT,
      null,
      "How this broker logs in to others. By default, with the listener's first mechanism."),
  SASL_JAAS_CONFIG(
      SECRET, null, "The users of PLAIN, and this broker's own login, as a JAAS entry."),
  SASL_SCRAM_USERS(
      SECRET, null, "Users to store, as name:password with commas. Kafka has no such setting."),
  SASL_SERVER_MAX_RECEIVE_SIZE(
      int32(1024, 16 << 20), 524_288, "The largest request before a login."),
  SASL_OAUTHBEARER_JWKS_ENDPOINT_URL(
      TEXT, null, "Where the keys that sign tokens are: an https, http or file URL."),
  SASL_OAUTHBEARER_JWKS_ENDPOINT_REFRESH_MS(
      int64(1000), 3_600_000, "How long those keys are kept. While the URL is down, an hour more."),
  SASL_OAUTHBEARER_EXPECTED_AUDIENCE(
      LIST, null, "A token has to be for one of these. With none, it may name no audience."),
  SASL_OAUTHBEARER_EXPECTED_ISSUER(
      TEXT, null, "Who has to have issued a token. OAUTHBEARER needs it."),
  SASL_OAUTHBEARER_ALLOW_UNVERIFIED_AUDIENCE(
      FLAG, false, "Whether, with no audience expected, a token may name any."),
  SASL_OAUTHBEARER_ALLOW_UNVERIFIED_ISSUER(
      FLAG, false, "Whether the broker starts with no issuer expected, and takes any."),
  SASL_OAUTHBEARER_SUB_CLAIM_NAME(TEXT, "sub", "The claim that names the user."),
  SASL_OAUTHBEARER_CLOCK_SKEW_SECONDS(int32(0), 30, "How far the issuer's clock may be off."),
  SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL(
      TEXT, null, "Where this broker gets its own token: an https, http or file URL."),
  SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_ID(
      TEXT, null, "Its id there, if the JAAS entry has no clientId."),
  SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_SECRET(
      SECRET, null, "Its secret there, if the JAAS entry has no clientSecret."),
  SASL_OAUTHBEARER_SCOPE(TEXT, null, "The scope that it asks for, if the JAAS entry has none."),
  CONNECTIONS_MAX_REAUTH_MS(
      int64(0), 0, "How long a login lasts. 0 means for ever, or until its token expires."),
  CONNECTIONS_MAX_LOGIN_MS(
      int64(1),
      60_000,
      "How long a client may take over TLS and the login. Kafka has no such setting."),
  CONNECTION_FAILED_AUTHENTICATION_DELAY_MS(
      int32(0), 100, "How long a refused login waits for its answer."),
  HTTP_ALLOW_PLAINTEXT_PASSWORDS(
      FLAG,
      false,
      "Whether HTTP without TLS takes stored users' passwords from other machines. Kafka has no such setting."),
  AUTHORIZER_CLASS_NAME(
      oneOf(
          "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
          "kafka.security.authorizer.AclAuthorizer"),
      null,
      "Either name turns ACLs on."),
  SUPER_USERS(TEXT, null, "Who may do anything, as User:name with semicolons."),
  ALLOW_EVERYONE_IF_NO_ACL_FOUND(FLAG, false, "Whether a resource with no ACL is open to all."),
  MAX_CONNECTIONS(
      int32(0),
      Integer.MAX_VALUE,
      "The most connections to the broker or, with its prefix, to one listener."),
  MAX_CONNECTIONS_PER_IP(int32(0), Integer.MAX_VALUE, "The most from one address."),
  MAX_CONNECTIONS_PER_IP_OVERRIDES(
      new Domain(Domain.Type.STRING, "a list of host:count", SecuritySetting::overrides),
      null,
      "Other limits for some hosts."),
  QUOTA_WINDOW_NUM(
      int32(1), 11, "A client may use at once the quota of all of these windows but one."),
  QUOTA_WINDOW_SIZE_SECONDS(int32(1), 1, "The length of a window."),
  ZOOKEEPER_SET_ACL(FLAG, false, "Whether the nodes are closed to all but this broker's login."),
  ZOOKEEPER_SSL_CLIENT_ENABLE(FLAG, false, "Whether ZooKeeper is reached over TLS."),
  ZOOKEEPER_SSL_KEYSTORE_LOCATION(TEXT, null, "The key and certificate to show to ZooKeeper."),
  ZOOKEEPER_SSL_KEYSTORE_PASSWORD(SECRET, null, "That file's password."),
  ZOOKEEPER_SSL_KEYSTORE_TYPE(
      oneOf("JKS", "PKCS12", "PEM"), null, "Its form, if its name does not tell."),
  ZOOKEEPER_SSL_TRUSTSTORE_LOCATION(TEXT, null, "The certificates that vouch for ZooKeeper."),
  ZOOKEEPER_SSL_TRUSTSTORE_PASSWORD(SECRET, null, "That file's password."),
  ZOOKEEPER_SSL_TRUSTSTORE_TYPE(
      oneOf("JKS", "PKCS12", "PEM"), null, "Its form, if its name does not tell."),
  ZOOKEEPER_SSL_PROTOCOL(TEXT, null, "The version of TLS towards ZooKeeper."),
  ZOOKEEPER_SSL_ENABLED_PROTOCOLS(LIST, null, "The versions, if there are several."),
  ZOOKEEPER_SSL_CIPHER_SUITES(LIST, null, "The ciphers towards ZooKeeper."),
  ZOOKEEPER_SSL_ENDPOINT_IDENTIFICATION_ALGORITHM(
      oneOf("https", ""),
      "https",
      "If it is empty, ZooKeeper's certificate need not name its host."),
  ZOOKEEPER_SSL_CRL_ENABLE(
      FLAG, null, "Whether that certificate is looked up in revocation lists."),
  ZOOKEEPER_SSL_OCSP_ENABLE(FLAG, null, "Whether its issuer is asked about it.");

  static final String LISTENER_PREFIX = "listener.name.";

  /** Its groups are the listener, the mechanism and the setting's own name. */
  static final Pattern PREFIXED =
      Pattern.compile(
          "listener\\.name\\.([\\w-]+)\\.(?:(plain|scram-sha-256|scram-sha-512|oauthbearer)\\.)?(.+)");

  private final Setting setting;

  SecuritySetting(Domain domain, @Nullable Object defaultValue, String meaning) {
    String key = name().toLowerCase(Locale.ROOT).replace('_', '.');
    setting =
        new Setting(key, domain, defaultValue == null ? null : defaultValue.toString(), meaning);
  }

  private static @Nullable String overrides(String text) {
    return Stream.of(text.split(","))
            .map(String::strip)
            .allMatch(each -> each.isEmpty() || each.matches("[\\w.:\\[\\]-]+ *: *\\d{1,9}"))
        ? text
        : null;
  }

  /** The one that a key sets, with or without a listener's prefix. */
  static Optional<SecuritySetting> setBy(String key) {
    Matcher prefixed = PREFIXED.matcher(key);
    boolean isPrefixed = prefixed.matches();
    String name = isPrefixed ? prefixed.group(3) : key;
    return Stream.of(values())
        .filter(each -> each.key().equals(name) && (!isPrefixed || each.isPerListener()))
        .findAny();
  }

  public String key() {
    return setting.name();
  }

  public Setting setting() {
    return setting;
  }

  boolean isPerListener() {
    return switch (this) {
      case SASL_SCRAM_USERS, SASL_MECHANISM_INTER_BROKER_PROTOCOL -> false;
      case MAX_CONNECTIONS -> true;
      default -> Stream.of("ssl.", "sasl.", "connection").anyMatch(key()::startsWith);
    };
  }

  /** Whether it says where keys and certificates come from. */
  public boolean isOfStores() {
    return this == SSL_KEY_PASSWORD
        || key().startsWith("ssl.keystore.")
        || key().startsWith("ssl.truststore.");
  }

  /** Whether it can be changed while the broker runs, under the given key. */
  boolean isDynamic(String key) {
    return key().startsWith("max.connections") || (isOfStores() && key.startsWith(LISTENER_PREFIX));
  }
}
