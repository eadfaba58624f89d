package dev.odradek.server.container;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.server.config.BrokerConfigKeys.ADVERTISED_LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.LISTENERS;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_ENABLED_MECHANISMS;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_SCRAM_USERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.odradek.platform.StartupException;
import dev.odradek.server.config.ConfigFile;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Turns a container's environment variables into configs, on top of a base config. It reads the
 * conventions of Apache's, Confluent's, Bitnami's and wurstmeister's images.
 */
public final class ContainerEnvironment {
  private static final String PREFIX = "KAFKA_";
  private static final String BITNAMI_PREFIX = "KAFKA_CFG_";

  /**
   * Variables that are read elsewhere, or that a broker does not need. They are skipped silently.
   */
  private static final Pattern NOT_A_CONFIG =
      Pattern.compile(
          "KAFKA_(OPTS|HEAP_OPTS|JVM_PERFORMANCE_OPTS|HOME|VERSION|ENABLE_KRAFT|CREATE_TOPICS(_SEPARATOR)?|CLIENT_(USERS|PASSWORDS))");

  /**
   * Variables that Kubernetes and Docker's links inject for a service whose name starts with
   * "kafka".
   */
  private static final Pattern INJECTED =
      Pattern.compile(
          ".*_SERVICE_(HOST|PORT(_.+)?)|.*_PORT_\\d+_(TCP|UDP|SCTP)(_\\w+)?|KAFKA_(\\d+_)?(NAME|ENV_.+)");

  /** Variables that do something in the other images and nothing here. They get a warning. */
  private static final Pattern WITHOUT_EFFECT =
      Pattern.compile(
          "KAFKA_(.+_OPTS|JMX_.+|(TOOLS_)?LOG4J_.+|DEBUG|(INTER_BROKER|CONTROLLER|ZOOKEEPER)_(USER|PASSWORD)|CLIENT_LISTENER_NAME|CERTIFICATE_PASSWORD|TLS_TYPE|ZOOKEEPER_PROTOCOL)|JMX_PORT|(HOSTNAME|PORT|BROKER_ID|RACK)_COMMAND");

  /** Variables whose config keys do not follow from their names. A later entry wins. */
  private static final List<Map.Entry<String, String>> ALIASES =
      List.of(
          Map.entry("KAFKA_KRAFT_CLUSTER_ID", "cluster.id"),
          Map.entry("CLUSTER_ID", "cluster.id"),
          Map.entry("KAFKA_TLS_CLIENT_AUTH", "ssl.client.auth"));

  private static final Pattern SECRET_FILE =
      Pattern.compile("(.*ssl\\.(?:keystore|key|truststore))\\.(filename|credentials)");

  private static final int MAX_PASSWORD_BYTES = 4096;

  private final Map<String, String> config;
  private final SortedMap<String, String> variableByKey = new TreeMap<>();
  private final List<String> warnings = new ArrayList<>();

  /**
   * Reads the variables.
   *
   * @throws StartupException if one names a secret file that cannot be read
   */
  public ContainerEnvironment(
      Map<String, String> base, Map<String, String> variables, File secrets) {
    config = new HashMap<>(base);
    variables.keySet().stream()
        .sorted(
            comparing((String name) -> name.startsWith(BITNAMI_PREFIX))
                .thenComparing(naturalOrder()))
        .forEach(name -> readVariable(name, variables.getOrDefault(name, "")));
    for (Map.Entry<String, String> alias : ALIASES) {
      if (!variables.getOrDefault(alias.getKey(), "").isBlank()) {
        put(alias.getValue(), variables.getOrDefault(alias.getKey(), ""), alias.getKey());
      }
    }
    List.copyOf(variableByKey.keySet()).forEach(key -> resolveSecretFile(key, secrets));
    addUsers(
        variables.getOrDefault("KAFKA_CLIENT_USERS", ""),
        variables.getOrDefault("KAFKA_CLIENT_PASSWORDS", ""));
    deriveListeners();
  }

  private void readVariable(String name, String value) {
    if (NOT_A_CONFIG.matcher(name).matches()
        || INJECTED.matcher(name).matches()
        || value.matches("(tcp|udp|sctp)://.*")
        || ALIASES.stream().anyMatch(alias -> alias.getKey().equals(name))) {
      return;
    }
    if (WITHOUT_EFFECT.matcher(name).matches()) {
      warnings.add("The variable %s has no effect in Odradek.".formatted(quote(name)));
    } else if (name.startsWith(PREFIX)) {
      String words =
          name.substring((name.startsWith(BITNAMI_PREFIX) ? BITNAMI_PREFIX : PREFIX).length());
      String key =
          ConfigFile.normalizeName(words.replace('_', '.').replace("...", "-").replace("..", "_"));
      // The underscore in the listener names SASL_PLAINTEXT and SASL_SSL should be doubled in a
      // variable's name. Few people know that, so a single one is accepted too.
      put(
          key.replaceFirst(
              "^(listener\\.name\\.sasl)\\.((plaintext|ssl\\.(plain|scram|oauthbearer|ssl|sasl)).*)",
              "$1_$2"),
          value,
          name);
    }
  }

  private void put(String key, String value, String variable) {
    String otherValue = config.put(key, value.strip());
    String otherVariable = variableByKey.put(key, variable);
    if (otherVariable != null && !value.strip().equals(otherValue)) {
      warnings.add(
          "The variable %s has no effect, as %s gives another value."
              .formatted(quote(otherVariable), quote(variable)));
    }
  }

  private void resolveSecretFile(String key, File secrets) {
    Matcher matcher = SECRET_FILE.matcher(key);
    if (!matcher.matches()) {
      return;
    }
    String variable = requireNonNull(variableByKey.remove(key));
    String name = requireNonNull(config.remove(key));
    File file = secrets.toPath().resolve(name).toFile();
    if (name.isEmpty()) {
      return;
    }
    if (matcher.group(2).equals("filename")) {
      put(matcher.group(1) + ".location", file.getPath(), variable);
      return;
    }
    try (InputStream in = new FileInputStream(file)) {
      put(
          matcher.group(1) + ".password",
          new String(in.readNBytes(MAX_PASSWORD_BYTES), UTF_8),
          variable);
    } catch (IOException e) {
      // The variable's value is not shown, because people put the password itself there by mistake.
      throw new StartupException(
          "%s does not name a file that can be read. Mount one with the password in %s, for user 1000 to read."
              .formatted(variable, secrets),
          e);
    }
  }

  private void addUsers(String users, String passwords) {
    if (users.isBlank()) {
      return;
    }
    String[] names = users.strip().split("\\s*[,;]\\s*", -1);
    String[] secrets = passwords.strip().split("\\s*[,;]\\s*", -1);
    if (names.length != secrets.length || passwords.isBlank()) {
      throw new StartupException(
          "KAFKA_CLIENT_PASSWORDS needs one password for each name in KAFKA_CLIENT_USERS.");
    }
    put(
        SASL_SCRAM_USERS.name(),
        IntStream.range(0, names.length)
            .mapToObj(i -> names[i] + ":" + secrets[i])
            .collect(joining(",")),
        "KAFKA_CLIENT_USERS");
    config.putIfAbsent(SASL_ENABLED_MECHANISMS.name(), "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512");
  }

  /** If only {@code advertised.listeners} is set, binds each of its ports on every interface. */
  private void deriveListeners() {
    String advertised = config.getOrDefault(ADVERTISED_LISTENERS.name(), "");
    if (config.getOrDefault(LISTENERS.name(), "").isBlank()) {
      config.remove(LISTENERS.name());
      variableByKey.remove(LISTENERS.name());
      if (!advertised.isBlank()) {
        boolean isBitnamisDefault =
            variableByKey.getOrDefault(ADVERTISED_LISTENERS.name(), "").startsWith(BITNAMI_PREFIX)
                && advertised.matches("PLAINTEXT://[^,]*");
        config.put(
            LISTENERS.name(),
            isBitnamisDefault ? "PLAINTEXT://:9092" : advertised.replaceAll("://[^,]*:", "://:"));
        variableByKey.compute(
            LISTENERS.name(), (key, none) -> variableByKey.get(ADVERTISED_LISTENERS.name()));
      }
    }
  }

  public Map<String, String> config() {
    return Map.copyOf(config);
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  /**
   * Returns an error message with the names of the variables behind the config keys that it
   * mentions.
   */
  public String withVariableNames(String message) {
    String named =
        variableByKey.entrySet().stream()
            .filter(
                origin ->
                    Pattern.compile("(?<![\\w.-])" + Pattern.quote(origin.getKey()) + "(?!\\.?\\w)")
                        .matcher(message)
                        .find())
            .map(origin -> origin.getKey() + " comes from " + origin.getValue())
            .collect(joining(", and "));
    return named.isEmpty() ? message : message + " Here, " + named + ".";
  }
}
