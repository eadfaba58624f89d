package dev.odradek.server.config;

import static dev.odradek.platform.Sanitizer.quote;

import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.NameSuggester;
import dev.odradek.platform.StartupException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/**
 * Stops the start for configs that it would be dangerous to ignore, because their author counts on
 * them to restrict access.
 */
final class UnsupportedConfigs {
  private static final String COMMON = "org.apache.kafka.common.security.";
  private static final String OAUTH = COMMON + "oauthbearer.";

  /**
   * The keys that load a plug-in, each with those of Kafka's own classes whose behaviour is built
   * in here.
   */
  private static final Map<String, Set<String>> PLUG_INS =
      Map.ofEntries(
          Map.entry(
              "sasl.server.callback.handler.class",
              Set.of(
                  COMMON + "plain.internals.PlainServerCallbackHandler",
                  COMMON + "scram.internals.ScramServerCallbackHandler",
                  OAUTH + "OAuthBearerValidatorCallbackHandler",
                  OAUTH + "secured.OAuthBearerValidatorCallbackHandler")),
          Map.entry(
              "sasl.login.callback.handler.class",
              Set.of(
                  OAUTH + "OAuthBearerLoginCallbackHandler",
                  OAUTH + "secured.OAuthBearerLoginCallbackHandler")),
          Map.entry(
              "sasl.oauthbearer.jwt.validator.class",
              Set.of(OAUTH + "DefaultJwtValidator", OAUTH + "BrokerJwtValidator")),
          Map.entry(
              "sasl.oauthbearer.jwt.retriever.class",
              Set.of(
                  OAUTH + "DefaultJwtRetriever",
                  OAUTH + "ClientCredentialsJwtRetriever",
                  OAUTH + "FileJwtRetriever")),
          Map.entry(
              "principal.builder.class",
              Set.of(COMMON + "authenticator.DefaultKafkaPrincipalBuilder")),
          Map.entry("ssl.engine.factory.class", Set.of(COMMON + "ssl.DefaultSslEngineFactory")),
          Map.entry("ssl.provider", Set.of("SunJSSE")),
          Map.entry(
              "zookeeper.clientcnxnsocket",
              Set.of(
                  "org.apache.zookeeper.ClientCnxnSocketNetty",
                  "org.apache.zookeeper.ClientCnxnSocketNIO")),
          Map.entry("sasl.client.callback.handler.class", Set.of()),
          Map.entry("sasl.login.class", Set.of()),
          Map.entry("security.providers", Set.of()),
          Map.entry("client.quota.callback.class", Set.of()));

  /**
   * On a secured broker, a name with one of these prefixes that has no effect would leave a
   * protection missing.
   */
  private static final List<String> SECURITY_PREFIXES =
      List.of(
          "ssl.",
          "sasl.",
          "security.",
          "super.",
          "authorizer.",
          "allow.everyone.",
          "zookeeper.ssl.",
          "zookeeper.set.",
          "config.providers",
          "create.topic.policy.",
          "alter.config.policy.",
          "gssapi.");

  /** Names with these prefixes protect nothing, so they can be ignored. */
  private static final List<String> HARMLESS_PREFIXES =
      List.of(
          "ssl.protocol",
          "ssl.allow.",
          "sasl.login.",
          "sasl.kerberos.",
          "sasl.mechanism.controller.",
          "sasl.oauthbearer.jwks.endpoint.retry.",
          "sasl.oauthbearer.scope.claim.",
          "sasl.oauthbearer.allow.unverified.");

  /** Brokers' files often have these client configs, which Kafka's broker ignores too. */
  private static final Set<String> CLIENT_CONFIGS = Set.of("security.protocol", "sasl.mechanism");

  private UnsupportedConfigs() {}

  static void reject(Map<String, String> given) {
    given.forEach(UnsupportedConfigs::rejectPlugIn);
    if (given.keySet().stream()
        .anyMatch(
            // The warnings about unknown names would otherwise print the lines of a private key.
            key -> key.startsWith("-----"))) {
      throw new StartupException(
          "The lines of a PEM stand in the configs by themselves. End each but the last with a backslash.");
    }
    for (String key : List.of("delegation.token.secret.key", "delegation.token.master.key")) {
      if (!given.getOrDefault(key, "").isBlank()) {
        throw new StartupException(
            key
                + " asks for delegation tokens, which Odradek does not offer. Remove it, and give each client a SCRAM user.");
      }
    }
  }

  private static String withoutPrefix(String key) {
    Matcher prefixed = SecurityConfigKeys.PREFIXED.matcher(key);
    return prefixed.matches() ? prefixed.group(3) : key;
  }

  static boolean isPlugIn(String key) {
    return PLUG_INS.containsKey(withoutPrefix(key));
  }

  private static void rejectPlugIn(String key, String value) {
    Set<String> served = PLUG_INS.get(withoutPrefix(key));
    if (served != null && !value.isBlank() && !served.contains(value.strip())) {
      throw new StartupException(
          "%s is %s, but Odradek loads no plug-ins, and would not do what that one does. Remove the config if docs/security.md has what you need."
              .formatted(key, quote(value.strip())));
    }
  }

  private static boolean isMeantForSecurity(String key, Set<String> known) {
    String name = withoutPrefix(key);
    return SECURITY_PREFIXES.stream().anyMatch(name::startsWith)
        || (!known.contains(name)
            && (key.matches("listeners?\\.names?\\..*")
                || Stream.concat(
                        SecurityConfigKeys.ALL.stream().map(ConfigKey::name),
                        PLUG_INS.keySet().stream())
                    .anyMatch(securityName -> NameSuggester.isNear(name, securityName))));
  }

  /**
   * Checks the config of a broker with TLS, SASL or ACLs.
   *
   * @param listeners every listener name that the config mentions
   */
  static void rejectIgnoredSecurityConfigs(Map<String, String> given, Set<String> listeners) {
    Set<String> known = ConfigWarnings.kafkaNames();
    given.forEach(
        (key, value) -> {
          String name = withoutPrefix(key);
          if (value.isBlank()
              || CLIENT_CONFIGS.contains(key)
              || !isMeantForSecurity(key, known)
              || HARMLESS_PREFIXES.stream().anyMatch(name::startsWith)) {
            return;
          }
          if (SecurityConfigKeys.setBy(key).isEmpty() && !isPlugIn(key)) {
            throw new StartupException(
                "The config %s cannot be honoured, and it is not safe to ignore. Remove it, or mend its name: the nearest is %s."
                    .formatted(
                        quote(key), NameSuggester.nearest(name, BrokerConfig.KEYS.keySet())));
          }
          Matcher prefixed = SecurityConfigKeys.PREFIXED.matcher(key);
          if (prefixed.matches()
              && !listeners.contains(prefixed.group(1).toUpperCase(Locale.ROOT))) {
            throw new StartupException(
                "The config %s is for a listener that does not exist. Use one of %s."
                    .formatted(quote(key), String.join(", ", listeners)));
          }
        });
  }
}
