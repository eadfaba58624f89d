package dev.odradek.server.seed;

import static dev.odradek.platform.Sanitizer.quote;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.TopicConfigKeys;
import dev.odradek.server.config.ConfigFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A topic that has to exist before clients are served.
 *
 * @param optionalIn the variable of another image that asks for the topic, or null. Such a topic
 *     gets only a warning if it cannot be created, because those images start too.
 */
public record DeclaredTopic(TopicSpec spec, @Nullable String optionalIn) {
  public static final String SYNTAX = "name[:partitions[:replicas]][:config=value]...";

  /** A colon separates only if a config's name follows it, because some values have colons. */
  private static final Pattern BEFORE_CONFIG = Pattern.compile(":(?=[^:=]*=)");

  private static final Pattern HEAD =
      Pattern.compile("([^:]*)(?::\\s*(\\d{1,9})\\s*(?::\\s*(\\d{1,4})\\s*)?)?");

  /** Parses a declaration in the {@link #SYNTAX}, or throws {@link IllegalArgumentException}. */
  public static DeclaredTopic parse(String declaration) {
    String[] parts = BEFORE_CONFIG.split(declaration, -1);
    Matcher head = HEAD.matcher(parts[0]);
    if (!head.matches()) {
      throw new IllegalArgumentException(
          "The topic %s has to be declared as %s, such as orders:3:1:cleanup.policy=compact."
              .formatted(quote(declaration), SYNTAX));
    }
    String name = head.group(1).strip();
    Map<String, String> configs = new HashMap<>();
    for (String config : List.of(parts).subList(1, parts.length)) {
      int equals = config.indexOf('=');
      String key = ConfigFile.normalizeName(config.substring(0, equals));
      if (configs.put(key, config.substring(equals + 1).strip()) != null) {
        throw new IllegalArgumentException(
            "The topic %s sets %s twice. Remove one.".formatted(quote(name), quote(key)));
      }
    }
    return new DeclaredTopic(
        spec(
            name,
            head.group(2) == null ? null : Integer.valueOf(head.group(2)),
            head.group(3) == null ? null : Integer.valueOf(head.group(3)),
            configs),
        null);
  }

  /**
   * Builds a topic's specification, and validates all that can be validated without a cluster. A
   * count that is null takes the broker's default.
   */
  public static TopicSpec spec(
      String name,
      @Nullable Integer partitions,
      @Nullable Integer replicas,
      Map<String, String> configs) {
    try {
      ApiException.requireLegalTopicName(name);
      configs.forEach((key, text) -> TopicConfigKeys.named(key).parse(text));
    } catch (ApiException | ConfigException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    return new TopicSpec(
        name,
        countOf(name, "partition", partitions),
        countOf(name, "replica", replicas),
        Map.of(),
        Map.copyOf(configs));
  }

  private static int countOf(String topic, String what, @Nullable Integer count) {
    if (count != null && count < 1) {
      throw new IllegalArgumentException(
          "The topic %s needs at least 1 %s, not %d.".formatted(topic, what, count));
    }
    return count == null ? TopicSpec.DEFAULT : count;
  }

  /** Adds this topic to those declared so far, or throws {@link IllegalArgumentException}. */
  public void addTo(List<DeclaredTopic> declared) {
    if (declared.stream().anyMatch(each -> each.spec.name().equals(spec.name()))) {
      throw new IllegalArgumentException(
          "The topic " + spec.name() + " is declared twice. Remove one.");
    }
    declared.add(this);
  }
}
