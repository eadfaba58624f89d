package dev.odradek.server.security;

import static dev.odradek.server.config.BrokerConfigKeys.CONTROLLER_QUORUM_LOGIN_REQUIRED;
import static dev.odradek.server.config.BrokerConfigKeys.CONTROLLER_QUORUM_SECRET;
import static dev.odradek.server.config.BrokerConfigKeys.SASL_MECHANISM_CONTROLLER_PROTOCOL;
import static dev.odradek.server.config.SecurityConfigKeys.AUTHORIZER_CLASS_NAME;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_ENABLED_MECHANISMS;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_MECHANISM_INTER_BROKER_PROTOCOL;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_CLIENT_AUTH;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_TRUSTSTORE_LOCATION;
import static dev.odradek.server.config.SecurityConfigKeys.SUPER_USERS;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.config.Config;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.zookeeper.QuorumAuthConfig;
import dev.odradek.metadata.zookeeper.QuorumAuthConfig.Credential;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.QuorumConfig;
import dev.odradek.server.config.SecurityProtocol;
import dev.odradek.server.security.sasl.JaasConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Derives the security of the voters' ports, where the embedded ZooKeeper listens, from the node's
 * existing config. ACLs do not apply on those ports, so anyone who gets in can change all metadata.
 *
 * <p>The controller listener's TLS always applies. Nodes authenticate with {@code
 * controller.quorum.secret} or, without it, with the JAAS entry of the controller listener's SASL.
 * If that listener is PLAINTEXT, they use the password or the certificate of the inter-broker
 * listener.
 *
 * @param tls ZooKeeper's TLS properties without their {@code ssl.} prefix, or empty for no TLS
 */
public record QuorumSecurity(Map<String, String> tls, QuorumAuthConfig login) {
  /**
   * The user name that goes with {@code controller.quorum.secret}, as an operator gives it in
   * ZooKeeper's shell.
   */
  private static final String SECRET_USER = "quorum";

  private static final String USER_OPTION = "user_";
  private static final String REMEDY = "Give every node the same controller.quorum.secret.";

  /**
   * Returns the security that the config gives the voters.
   *
   * @throws ConfigException if the cluster is secured, but unauthenticated or ordinary clients
   *     could reach its voters
   */
  public static QuorumSecurity of(QuorumConfig quorum) {
    BrokerConfig config = quorum.config();
    boolean hasTls = quorum.protocol().hasTls();
    List<Credential> credentials = credentials(quorum);
    boolean isRequired = config.get(CONTROLLER_QUORUM_LOGIN_REQUIRED);
    if (!credentials.isEmpty() || !isRequired) {
      return new QuorumSecurity(
          controllerListenerTls(quorum), new QuorumAuthConfig(credentials, isRequired));
    }
    if (quorum.protocol().hasSasl()) {
      throw new ConfigException(
          "The controller listener %s has SASL, but no JAAS entry for PLAIN or SCRAM gives this node a username and a password for it. %s"
              .formatted(quorum.listener(), REMEDY));
    }
    if (hasTls && trustsClientsDespiteAcls(quorum.listener(), config)) {
      throw new ConfigException(
          "ACLs do not guard the voters, so any client's certificate could change the metadata. Trust only the nodes' own, in listener.name.%s.ssl.truststore.location."
              .formatted(quorum.listener().toLowerCase(Locale.ROOT)));
    }
    return new QuorumSecurity(
        hasTls || !isSecured(quorum)
            ? controllerListenerTls(quorum)
            : interBrokerListenerTls(quorum),
        QuorumAuthConfig.NONE);
  }

  private static Map<String, String> controllerListenerTls(QuorumConfig quorum) {
    return quorum.protocol().hasTls() ? QuorumTls.of(quorum.listener(), quorum.config()) : Map.of();
  }

  private static List<Credential> credentials(QuorumConfig quorum) {
    BrokerConfig config = quorum.config();
    String secrets = config.find(CONTROLLER_QUORUM_SECRET);
    if (secrets != null) {
      return Stream.of(secrets.split(",", -1)).map(QuorumSecurity::credentialFor).toList();
    }
    List<String> superUsers =
        Stream.of(requireNonNullElse(config.find(SUPER_USERS), "").split(";"))
            .map(String::strip)
            .toList();
    Predicate<String> isSuperUser = user -> superUsers.contains("User:" + user);
    if (quorum.protocol().hasSasl()) {
      // Without ACLs, Kafka lets every user of the controller listener do anything there.
      return credentialsInJaasEntry(
          quorum.listener(),
          config.find(SASL_MECHANISM_CONTROLLER_PROTOCOL),
          config,
          hasAcls(config) ? isSuperUser : user -> true);
    }
    String listener = quorum.interBrokerListener();
    return quorum.protocol().hasTls() || !quorum.protocolOf(listener).hasSasl()
        ? List.of()
        : credentialsInJaasEntry(
            listener, config.find(SASL_MECHANISM_INTER_BROKER_PROTOCOL), config, isSuperUser);
  }

  private static Credential credentialFor(String secret) {
    if (secret.isBlank()) {
      throw new ConfigException(
          "controller.quorum.secret has a comma with no secret beside it. Remove the comma.");
    }
    return new Credential(SECRET_USER, secret.strip());
  }

  /**
   * Returns the node's own credential, followed by those users of a PLAIN entry that other nodes
   * may authenticate as. The list is empty if the node has no password.
   */
  private static List<Credential> credentialsInJaasEntry(
      String listener,
      @Nullable String namedMechanism,
      BrokerConfig config,
      Predicate<String> mayBeNode) {
    Config listenerConfig = config.forListener(listener);
    String mechanism =
        Stream.concat(
                Stream.ofNullable(namedMechanism),
                listenerConfig.get(SASL_ENABLED_MECHANISMS).stream())
            .findFirst()
            .orElse("PLAIN")
            .toUpperCase(Locale.ROOT);
    if (!mechanism.matches("PLAIN|SCRAM-SHA-(256|512)")) {
      return List.of();
    }
    Map<String, String> options =
        JaasConfig.optionsFor(listener, mechanism, listenerConfig.forMechanism(mechanism))
            .orElse(Map.of());
    String ownUser = options.getOrDefault("username", "");
    String ownPassword = options.getOrDefault("password", "");
    if (ownUser.isEmpty() || ownPassword.isEmpty()) {
      return List.of();
    }
    List<Credential> all = new ArrayList<>(List.of(new Credential(ownUser, ownPassword)));
    options.forEach(
        (name, password) -> {
          String user = name.startsWith(USER_OPTION) ? name.substring(USER_OPTION.length()) : "";
          boolean isOwn = user.equals(ownUser) && password.equals(ownPassword);
          if (mechanism.equals("PLAIN")
              && !user.isEmpty()
              && !password.isEmpty()
              && !isOwn
              && mayBeNode.test(user)) {
            all.add(new Credential(user, password));
          }
        });
    return all;
  }

  private static boolean isSecured(QuorumConfig quorum) {
    BrokerConfig config = quorum.config();
    return hasAcls(config)
        || Stream.concat(
                config.listeners().stream().map(each -> each.bound().listener()),
                Stream.of(quorum.interBrokerListener()))
            .anyMatch(name -> quorum.protocolOf(name).hasSasl() || needsCertificate(name, quorum));
  }

  private static boolean needsCertificate(String listener, QuorumConfig quorum) {
    return quorum.protocolOf(listener) == SecurityProtocol.SSL
        && quorum.config().forListener(listener).get(SSL_CLIENT_AUTH).equals("required");
  }

  private static Map<String, String> interBrokerListenerTls(QuorumConfig quorum) {
    String listener = quorum.interBrokerListener();
    String problem =
        "This cluster has logins or ACLs, but its nodes share no login that would keep strangers from the metadata on the voters' ports. ";
    if (!needsCertificate(listener, quorum)
        || trustsClientsDespiteAcls(listener, quorum.config())) {
      throw new ConfigException(problem + REMEDY);
    }
    try {
      return QuorumTls.of(listener, quorum.config());
    } catch (ConfigException e) {
      throw new ConfigException(
          "%s%s Their certificates will not do: %s".formatted(problem, REMEDY, e.getMessage()));
    }
  }

  private static boolean trustsClientsDespiteAcls(String listener, BrokerConfig config) {
    return hasAcls(config)
        && config.forListener(listener).prefixedOnly().find(SSL_TRUSTSTORE_LOCATION) == null;
  }

  private static boolean hasAcls(BrokerConfig config) {
    return config.find(AUTHORIZER_CLASS_NAME) != null;
  }

  /** Leaves out the values, because the TLS properties include passwords. */
  @Override
  public String toString() {
    return "QuorumSecurity" + tls.keySet();
  }
}
