package dev.odradek.metadata.config;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Immutable config values, each parsed once and read by its typed {@link ConfigKey}. A key that is
 * not set has its default.
 *
 * <p>As in Kafka, a security key can be set for one listener, as {@code
 * listener.name.<name>.<key>}, and for one SASL mechanism on it. {@link #forListener} and {@link
 * #forMechanism} return views that look for the longest such name first.
 */
public class Config {
  public static final String LISTENER_PREFIX = "listener.name.";

  /** The values that are set, by the full name under which they were set. */
  private final Map<String, Object> values;

  /** The prefixes under which a key is looked for, longest first. */
  private final List<String> prefixes;

  /**
   * Parses every text, or throws {@link ConfigException}.
   *
   * @param keys gives the key that a name sets
   */
  public Config(Map<String, String> texts, Function<String, ConfigKey<?>> keys) {
    this(parse(Map.of(), texts, keys), List.of(""));
  }

  /** Parses the texts, which take the place of the same keys' values in {@code base}. */
  protected Config(Config base, Map<String, String> texts, Function<String, ConfigKey<?>> keys) {
    this(parse(base.values, texts, keys), base.prefixes);
  }

  private Config(Map<String, Object> values, List<String> prefixes) {
    this.values = values;
    this.prefixes = prefixes;
  }

  private static Map<String, Object> parse(
      Map<String, Object> base, Map<String, String> texts, Function<String, ConfigKey<?>> keys) {
    Map<String, Object> values = new HashMap<>(base);
    texts.forEach((name, text) -> values.put(name, keys.apply(name).parse(text)));
    return Map.copyOf(values);
  }

  /** Returns the value of a key that is set, has a default, or is a list. */
  public final <T> T get(ConfigKey<T> key) {
    return requireNonNull(find(key), key.name());
  }

  /** Returns the value, or null if the key is not set and has no default. */
  @SuppressWarnings("unchecked") // The value under a name was parsed by the key that the name sets.
  public final <T> @Nullable T find(ConfigKey<T> key) {
    String name = setName(key);
    return name == null ? key.defaultValue() : (T) values.get(name);
  }

  public final boolean isSet(ConfigKey<?> key) {
    return setName(key) != null;
  }

  /**
   * Returns the value as DescribeConfigs shows it, or null if the key is not set and has no
   * default.
   */
  public final @Nullable String text(ConfigKey<?> key) {
    return isSet(key) ? ConfigKey.textOf(get(key)) : key.defaultText();
  }

  /** Returns the full name that gives the key its value, for a message to show. */
  public final String nameOf(ConfigKey<?> key) {
    String name = setName(key);
    return name == null ? key.name() : name;
  }

  private @Nullable String setName(ConfigKey<?> key) {
    for (String prefix : prefixes) {
      String name = prefix.isEmpty() ? key.name() : prefix + key.name();
      if (values.containsKey(name)) {
        return name;
      }
    }
    return null;
  }

  /**
   * Returns an exception for a value that cannot be used. The reason finishes a sentence that
   * starts with the key's name.
   */
  public final ConfigException invalid(ConfigKey<?> key, String reason) {
    return new ConfigException(nameOf(key) + " " + reason);
  }

  public final Config forListener(String name) {
    return withPrefix(LISTENER_PREFIX + name);
  }

  /** Narrows a listener's view to one SASL mechanism. */
  public final Config forMechanism(String name) {
    return withPrefix(prefixes.get(0) + name);
  }

  /** Returns a listener's view without the values that are set for the whole broker. */
  public final Config prefixedOnly() {
    return new Config(values, prefixes.subList(0, prefixes.size() - 1));
  }

  private Config withPrefix(String prefix) {
    return new Config(
        values,
        Stream.concat(Stream.of(prefix.toLowerCase(Locale.ROOT) + "."), prefixes.stream())
            .toList());
  }
}
