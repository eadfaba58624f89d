package dev.odradek.server.settings;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.server.settings.BrokerConfigKeys.DEFAULT_REPLICATION_FACTOR;
import static dev.odradek.server.settings.BrokerConfigKeys.METADATA_LOG_DIR;
import static dev.odradek.server.settings.BrokerConfigKeys.OFFSETS_TOPIC_REPLICATION_FACTOR;
import static dev.odradek.server.settings.BrokerConfigKeys.PROCESS_ROLES;
import static dev.odradek.server.settings.BrokerConfigKeys.ZOOKEEPER_CONNECT;
import static dev.odradek.server.settings.SecurityConfigKeys.ALLOW_EVERYONE_IF_NO_ACL_FOUND;
import static dev.odradek.server.settings.SecurityConfigKeys.AUTHORIZER_CLASS_NAME;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_CLIENT_AUTH;
import static dev.odradek.server.settings.SecurityConfigKeys.SUPER_USERS;
import static dev.odradek.server.settings.SecurityConfigKeys.ZOOKEEPER_SSL_CLIENT_ENABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.metadata.settings.Spelling;
import dev.odradek.metadata.settings.TopicConfigKeys;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Finds the settings that will not do what their author meant. */
final class Warnings {
  private static final List<String> KAFKA_PREFIXES =
      List.of("listener.name.", "zookeeper.", "rsm.config.", "rlmm.config.", "config.providers.");

  private Warnings() {}

  static List<String> about(Set<String> keys, BrokerSettings settings, boolean isAlone) {
    List<String> warnings = new ArrayList<>();
    List<String> idle = keys.stream().filter(key -> !hasEffect(key)).sorted().toList();
    Set<String> known = idle.isEmpty() ? Set.of() : kafkaNames();
    for (String key : idle) {
      warnings.add(
          isAmong(key, known)
              ? "The setting %s has no effect in Odradek.".formatted(quote(key))
              : "The setting %s is unknown, and is ignored. The nearest is %s."
                  .formatted(quote(key), nearest(key, known)));
    }

    keys.stream()
        .sorted()
        .forEach(
            key ->
                whyUnused(key, settings)
                    .ifPresent(
                        reason ->
                            warnings.add(
                                "The setting %s has no effect, as %s."
                                    .formatted(quote(key), reason))));
    Quorum quorum = settings.quorum();
    if (quorum != null && !settings.get(BrokerConfigKeys.CONTROLLER_QUORUM_LOGIN_REQUIRED)) {
      warnings.add(
          "controller.quorum.login.required is false, so the voters ask nobody for a login. Remove the setting once every node has one.");
    }
    for (ConfigKey<Integer> factor :
        List.of(
            DEFAULT_REPLICATION_FACTOR,
            OFFSETS_TOPIC_REPLICATION_FACTOR,
            BrokerConfigKeys.TRANSACTION_STATE_LOG_REPLICATION_FACTOR)) {
      if (isAlone && settings.isSet(factor) && settings.get(factor) > 1) {
        warnings.add(
            "%s is %d, but there is one broker, so %s will fail. Set it to 1."
                .formatted(
                    factor.name(),
                    settings.get(factor),
                    factor.equals(DEFAULT_REPLICATION_FACTOR)
                        ? "making a topic with the defaults"
                        : factor.equals(OFFSETS_TOPIC_REPLICATION_FACTOR)
                            ? "consumer groups"
                            : "transactions"));
      }
    }
    return warnings;
  }

  static void requireKnown(String key) {
    Set<String> known = kafkaNames();
    if (!hasEffect(key) && !isAmong(key, known)) {
      throw new InvalidSettingException(
          "The setting %s is unknown. The nearest is %s."
              .formatted(quote(key), nearest(key, known)));
    }
  }

  private static boolean isAmong(String key, Set<String> known) {
    return known.contains(key) || KAFKA_PREFIXES.stream().anyMatch(key::startsWith);
  }

  private static Optional<String> whyUnused(String key, BrokerSettings settings) {
    Set<SecurityProtocol> protocols = new HashSet<>(settings.protocols());
    Quorum quorum = settings.quorum();
    if (quorum != null) {
      protocols.add(quorum.protocolOf(quorum.interBrokerListener()));
    }
    if (!hasEffect(key)) {
      return Optional.empty();
    }
    if ((key.startsWith("controller.quorum.") || key.equals(PROCESS_ROLES.name()))
        && settings.isSet(ZOOKEEPER_CONNECT)) {
      return Optional.of("zookeeper.connect is set");
    }
    if (key.startsWith("http.")
        && settings.values().given(key) != null
        && settings.http() == null) {
      return Optional.of(
          settings.isBroker() ? "http.listener is not set" : "this node is only a controller");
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
        && !settings.get(SSL_CLIENT_AUTH).equals("none")) {
      return Optional.of("a SASL_SSL listener takes it only with listener.name.<name>. in front");
    }
    if (key.startsWith("zookeeper.ssl.")
        && !key.equals(ZOOKEEPER_SSL_CLIENT_ENABLE.name())
        && !settings.get(ZOOKEEPER_SSL_CLIENT_ENABLE)) {
      return Optional.of("zookeeper.ssl.client.enable is not true");
    }
    boolean isOfAcls =
        key.equals(SUPER_USERS.name()) || key.equals(ALLOW_EVERYONE_IF_NO_ACL_FOUND.name());
    return isOfAcls && settings.find(AUTHORIZER_CLASS_NAME) == null
        ? Optional.of("authorizer.class.name is not set")
        : Optional.empty();
  }

  private static boolean hasEffect(String key) {
    ConfigKey<?> setting = BrokerSettings.declared(key);
    return setting == null ? Unsupported.isPlugIn(key) : setting.hasEffect();
  }

  /** A topic's name for a setting is a common slip, and may look nothing like the broker's. */
  private static String nearest(String key, Set<String> known) {
    return TopicConfigKeys.ALL.stream()
        .filter(setting -> setting.name().equals(key))
        .flatMap(setting -> TopicConfigKeys.synonymsOf(setting).stream())
        .map(form -> form.key().name())
        .findFirst()
        .orElseGet(() -> Spelling.nearest(key, known));
  }

  static Set<String> kafkaNames() {
    try (InputStream list =
        requireNonNull(Warnings.class.getResourceAsStream("kafka-settings.txt"))) {
      Set<String> names = new TreeSet<>(BrokerSettings.DECLARED.keySet());
      new String(list.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .forEach(names::add);
      return names;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
