package dev.odradek.server.config;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.server.config.BrokerConfigKeys.DEFAULT_REPLICATION_FACTOR;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_CONSUMER_ASSIGNORS;
import static dev.odradek.server.config.BrokerConfigKeys.METADATA_LOG_DIR;
import static dev.odradek.server.config.BrokerConfigKeys.OFFSETS_TOPIC_REPLICATION_FACTOR;
import static dev.odradek.server.config.BrokerConfigKeys.PROCESS_ROLES;
import static dev.odradek.server.config.BrokerConfigKeys.ZOOKEEPER_CONNECT;
import static dev.odradek.server.config.SecurityConfigKeys.ALLOW_EVERYONE_IF_NO_ACL_FOUND;
import static dev.odradek.server.config.SecurityConfigKeys.AUTHORIZER_CLASS_NAME;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_ENABLED_MECHANISMS;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_CLIENT_AUTH;
import static dev.odradek.server.config.SecurityConfigKeys.SUPER_USERS;
import static dev.odradek.server.config.SecurityConfigKeys.ZOOKEEPER_SSL_CLIENT_ENABLE;

import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.NameSuggester;
import dev.odradek.metadata.config.TopicConfigKeys;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the configs that will not do what their author meant, and words one warning for each. */
final class ConfigWarnings {
  private static final List<String> KAFKA_PREFIXES =
      List.of("listener.name.", "zookeeper.", "rsm.config.", "rlmm.config.");

  /** The names that {@link ConfigProviders} reads. */
  private static final String PROVIDER_NAMES =
      "config\\.providers(\\..+\\.(class|param\\.(allowed\\.paths|allowlist\\.pattern)))?";

  private ConfigWarnings() {}

  static List<String> about(Map<String, String> given, BrokerConfig config, boolean isAlone) {
    List<String> warnings = new ArrayList<>();
    new TreeMap<>(given)
        .forEach((key, value) -> about(key, value, config).ifPresent(warnings::add));
    QuorumConfig quorum = config.quorum();
    if (quorum != null && !config.get(BrokerConfigKeys.CONTROLLER_QUORUM_LOGIN_REQUIRED)) {
      warnings.add(
          "controller.quorum.login.required is false, so the voters ask nobody for a login. Remove the config once every node has one.");
    }
    for (ConfigKey<Integer> factor :
        List.of(
            DEFAULT_REPLICATION_FACTOR,
            OFFSETS_TOPIC_REPLICATION_FACTOR,
            BrokerConfigKeys.TRANSACTION_STATE_LOG_REPLICATION_FACTOR,
            ShareConfigKeys.STATE_TOPIC_REPLICATION_FACTOR)) {
      if (isAlone && config.isSet(factor) && config.get(factor) > 1) {
        warnings.add(
            "%s is %d, but there is one broker, so %s will fail. Set it to 1."
                .formatted(
                    factor.name(),
                    config.get(factor),
                    factor.equals(DEFAULT_REPLICATION_FACTOR)
                        ? "making a topic with the defaults"
                        : factor.equals(OFFSETS_TOPIC_REPLICATION_FACTOR)
                            ? "consumer groups"
                            : factor.equals(ShareConfigKeys.STATE_TOPIC_REPLICATION_FACTOR)
                                ? "share groups"
                                : "transactions"));
      }
    }
    return warnings;
  }

  private static Optional<String> about(String key, String value, BrokerConfig config) {
    if (!hasEffect(key)) {
      return Optional.of(
          isKafkas(key)
              ? "The config %s has no effect in Odradek.".formatted(quote(key))
              : "The config %s is unknown, and is ignored.%s"
                  .formatted(quote(key), suggestion(key)));
    }
    return whyUnused(key, config)
        .map(reason -> "The config %s has no effect, as %s.".formatted(quote(key), reason))
        .or(() -> aboutValue(key, value));
  }

  private static Optional<String> aboutValue(String key, String value) {
    String base = SecurityConfigKeys.withoutPrefix(key);
    if (base.contains("class") || BrokerConfig.keyOf(key) == null) {
      return PlugIns.isMissing(key, value)
          ? Optional.of(
              "The config %s has no effect, as Odradek loads no plug-ins.".formatted(quote(key)))
          : Optional.empty();
    }
    if (base.equals(SASL_ENABLED_MECHANISMS.name())) {
      return aboutItems(
          key,
          value.split(","),
          item -> SecurityConfigKeys.mechanismNamed(item) == null,
          "Odradek does not offer it");
    }
    if (key.equals(GROUP_CONSUMER_ASSIGNORS.name())) {
      return aboutItems(
          key,
          value.split(","),
          item -> BrokerConfigKeys.assignorNamed(item) == null,
          "Odradek loads no plug-ins");
    }
    if (key.equals(SUPER_USERS.name())) {
      return aboutItems(
          key,
          value.split(";"),
          item -> !item.contains(":") || item.matches(".*,\\s*User:.*"),
          "it is nobody. Write User:name, with semicolons between users");
    }
    return Optional.empty();
  }

  private static Optional<String> aboutItems(
      String key, String[] items, Predicate<String> isIgnored, String reason) {
    return Stream.of(items)
        .map(String::strip)
        .filter(item -> !item.isEmpty() && isIgnored.test(item))
        .findFirst()
        .map(item -> "In %s, %s has no effect, as %s.".formatted(quote(key), quote(item), reason));
  }

  /** Throws {@link ConfigException} for an unknown name that is near a known one. */
  static void rejectMisspelling(String key) {
    if (!hasEffect(key) && !isKafkas(key) && !suggestion(key).isEmpty()) {
      throw new ConfigException(
          "The config %s is unknown.%s".formatted(quote(key), suggestion(key)));
    }
  }

  private static boolean isKafkas(String key) {
    return KafkaConfigs.brokerNames().contains(key)
        || KAFKA_PREFIXES.stream().anyMatch(key::startsWith);
  }

  private static Optional<String> whyUnused(String key, BrokerConfig config) {
    Set<SecurityProtocol> protocols = new HashSet<>(config.protocols());
    QuorumConfig quorum = config.quorum();
    if (quorum != null) {
      protocols.add(quorum.protocolOf(quorum.interBrokerListener()));
    }
    String listener = SecurityConfigKeys.listenerOf(key);
    if (listener != null
        && !config.listenerNames().contains(listener)
        && (quorum == null || !listener.equals(quorum.interBrokerListener()))) {
      return Optional.of("this node has no such listener open");
    }
    if ((key.startsWith("controller.quorum.") || key.equals(PROCESS_ROLES.name()))
        && config.isSet(ZOOKEEPER_CONNECT)) {
      return Optional.of("zookeeper.connect is set");
    }
    if (key.startsWith("http.") && config.layers().given(key) != null && config.http() == null) {
      return Optional.of(
          config.isBroker() ? "http.listener is not set" : "this node is only a controller");
    }
    if (key.equals(METADATA_LOG_DIR.name()) && (quorum == null || !quorum.isVoter())) {
      return Optional.of("this node is no voter among others");
    }
    if (quorum == null && key.matches("controller\\.quorum\\.(secret|login\\..*)")) {
      return Optional.of("this broker runs alone");
    }
    if (key.equals(BrokerConfigKeys.SASL_MECHANISM_CONTROLLER_PROTOCOL.name())
        && (quorum == null || !quorum.protocol().hasSasl())) {
      return Optional.of("no controller listener with SASL is open");
    }
    if (key.matches("zookeeper\\.(ssl|set)\\..*") && quorum != null) {
      return Optional.of("the voters are secured as the controller listener is");
    }
    if (key.startsWith("ssl.") && protocols.stream().noneMatch(SecurityProtocol::hasTls)) {
      return Optional.of("no listener has TLS");
    }
    if (key.startsWith("sasl.") && protocols.stream().noneMatch(SecurityProtocol::hasSasl)) {
      return Optional.of("no listener has SASL");
    }
    if (key.equals(SSL_CLIENT_AUTH.name())
        && !protocols.contains(SecurityProtocol.SSL)
        && !config.get(SSL_CLIENT_AUTH).equals("none")) {
      return Optional.of("a SASL_SSL listener takes it only with listener.name.<name>. in front");
    }
    if (key.startsWith("zookeeper.ssl.")
        && !key.equals(ZOOKEEPER_SSL_CLIENT_ENABLE.name())
        && !config.get(ZOOKEEPER_SSL_CLIENT_ENABLE)) {
      return Optional.of("zookeeper.ssl.client.enable is not true");
    }
    boolean isOfAcls =
        key.equals(SUPER_USERS.name()) || key.equals(ALLOW_EVERYONE_IF_NO_ACL_FOUND.name());
    return isOfAcls && config.find(AUTHORIZER_CLASS_NAME) == null
        ? Optional.of("authorizer.class.name is not set")
        : Optional.empty();
  }

  private static boolean hasEffect(String key) {
    ConfigKey<?> configKey = BrokerConfig.keyOf(key);
    return configKey == null
        ? key.matches(PROVIDER_NAMES) || PlugIns.isPlugIn(key)
        : configKey.hasEffect();
  }

  /**
   * Suggests a name. A topic's name for a key is a common mistake, and may look nothing like the
   * broker's.
   */
  private static String suggestion(String key) {
    return TopicConfigKeys.ALL.stream()
        .filter(configKey -> configKey.name().equals(key))
        .flatMap(configKey -> TopicConfigKeys.synonymsOf(configKey).stream())
        .map(form -> " The nearest is " + form.key().name() + ".")
        .findFirst()
        .orElseGet(() -> NameSuggester.suggestion(key, KafkaConfigs.brokerNames()));
  }
}
