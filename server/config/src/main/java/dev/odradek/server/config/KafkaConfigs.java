package dev.odradek.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.ConfigType;
import dev.odradek.metadata.config.GroupConfigKeys;
import dev.odradek.metadata.config.ShareGroupConfigKeys;
import dev.odradek.metadata.config.StreamsGroupConfigKeys;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All of Apache Kafka's broker and group configs, including those that have no effect here. The
 * tables are read when this class is first used, which a broker with only declared configs never
 * does at its start.
 */
public final class KafkaConfigs {
  /** Whether a broker config can be changed while the broker runs, in Kafka's words. */
  enum UpdateMode {
    READ_ONLY,
    PER_BROKER,
    CLUSTER_WIDE
  }

  /**
   * One of Kafka's configs. Its key has no documentation, which marks it as without effect.
   *
   * @param isInternal true if DescribeConfigs shows it only where it is set
   */
  record Entry(ConfigKey<?> key, boolean isInternal, UpdateMode updateMode) {}

  private static final Map<String, Entry> BROKER = read("kafka-broker-configs.txt");
  private static final Map<String, Entry> GROUP = read("kafka-group-configs.txt");

  private KafkaConfigs() {}

  private static Map<String, Entry> read(String resource) {
    try (InputStream table = requireNonNull(KafkaConfigs.class.getResourceAsStream(resource))) {
      Map<String, Entry> entries = new LinkedHashMap<>();
      new String(table.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .map(line -> parse(line.split(" ", 4)))
          .forEach(entry -> entries.put(entry.key().name(), entry));
      return Collections.unmodifiableMap(entries);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Entry parse(String[] columns) {
    List<String> flags = List.of(columns[2].split(","));
    int minAt = columns[2].indexOf("min=");
    Integer min = minAt < 0 ? null : Integer.valueOf(columns[2].substring(minAt + "min=".length()));
    String defaultText = columns.length > 3 ? columns[3].substring(1) : null;
    return new Entry(
        new ConfigKey<>(
            columns[0], typeOf(ConfigType.Id.valueOf(columns[1]), min), defaultText, ""),
        flags.contains("internal"),
        flags.contains("per-broker")
            ? UpdateMode.PER_BROKER
            : flags.contains("cluster-wide") ? UpdateMode.CLUSTER_WIDE : UpdateMode.READ_ONLY);
  }

  private static ConfigType<?> typeOf(ConfigType.Id id, @Nullable Integer min) {
    return switch (id) {
      case BOOLEAN -> ConfigType.BOOLEAN;
      case SHORT -> ConfigType.int16(min == null ? Short.MIN_VALUE : min);
      case INT -> ConfigType.int32(min == null ? Integer.MIN_VALUE : min);
      case LONG -> ConfigType.int64(min == null ? Long.MIN_VALUE : min);
      case DOUBLE -> new ConfigType<Double>(id, "a number", Double::valueOf);
      case LIST -> ConfigType.LIST;
      case STRING -> ConfigType.STRING;
      case CLASS -> ConfigType.CLASS;
      case PASSWORD -> ConfigType.PASSWORD;
      case UNKNOWN -> ConfigType.UNKNOWN;
    };
  }

  /** Returns the names of all broker configs, Kafka's and Odradek's own. */
  static Set<String> brokerNames() {
    Set<String> names = new TreeSet<>(BrokerConfig.KEYS.keySet());
    names.addAll(BROKER.keySet());
    return names;
  }

  /** Returns the names that DescribeConfigs shows for a broker, whether they are set or not. */
  public static Stream<String> listedBrokerNames() {
    // Kafka shows a throttle only while it is set, and tools clear the throttles that they find.
    return Stream.concat(
            BrokerConfig.KEYS.keySet().stream()
                .filter(
                    name ->
                        !name.endsWith(".throttled.rate")
                            && !name.startsWith("replica.alter.log.dirs.")),
            listedNames(BROKER))
        .distinct();
  }

  public static Stream<String> listedGroupNames() {
    return listedNames(GROUP);
  }

  private static Stream<String> listedNames(Map<String, Entry> table) {
    return table.values().stream()
        .filter(entry -> !entry.isInternal())
        .map(entry -> entry.key().name());
  }

  /** Returns the key that any name sets. A name that nobody declares is of the unknown type. */
  public static ConfigKey<?> brokerKey(String name) {
    ConfigKey<?> declared = BrokerConfig.keyOf(name);
    Entry entry = BROKER.get(SecurityConfigKeys.withoutPrefix(name));
    return declared != null
        ? declared
        : entry != null
            ? entry.key().withName(name)
            : new ConfigKey<>(name, ConfigType.UNKNOWN, null, "");
  }

  /** Returns Kafka's own declaration of a broker config, or null if Kafka 4.4 has none. */
  public static @Nullable ConfigKey<?> kafkasBrokerKey(String name) {
    Entry entry = BROKER.get(name);
    return entry == null || entry.key().type().id() == ConfigType.Id.UNKNOWN ? null : entry.key();
  }

  static UpdateMode updateMode(String name) {
    Entry entry = BROKER.get(name);
    return entry == null ? UpdateMode.READ_ONLY : entry.updateMode();
  }

  /** Returns the key of a group config, or null if there is none. */
  public static @Nullable ConfigKey<?> groupKey(String name) {
    Entry entry = GROUP.get(name);
    return Stream.of(GroupConfigKeys.ALL, ShareGroupConfigKeys.ALL, StreamsGroupConfigKeys.ALL)
        .<ConfigKey<?>>flatMap(List::stream)
        .filter(key -> key.name().equals(name))
        .findAny()
        .orElse(entry == null ? null : entry.key());
  }

  public static Set<String> groupNames() {
    return GROUP.keySet();
  }
}
