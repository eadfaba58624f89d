package dev.odradek.metadata.config;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/**
 * A broker key that gives a topic key its default, as {@code log.retention.hours} does for {@code
 * retention.ms}.
 *
 * @param unitMs what a value has to be multiplied by, which is 1 unless the key is in a larger unit
 *     of time
 */
public record ConfigSynonym(ConfigKey<?> key, long unitMs) {
  /**
   * Returns a synonym in milliseconds, then one for each unit. As in Kafka, only the last has the
   * default.
   */
  static List<ConfigSynonym> inUnits(ConfigKey<Long> topicKey, String name, TimeUnit... units) {
    ConfigType<Long> type = topicKey.type();
    List<ConfigSynonym> synonyms = new ArrayList<>();
    synonyms.add(new ConfigSynonym(new ConfigKey<>(name, type, null, topicKey.documentation()), 1));
    for (TimeUnit unit : units) {
      long unitMs = unit.toMillis(1);
      boolean isLast = unit == units[units.length - 1];
      var key =
          new ConfigKey<>(
              name.replace(".ms", "." + unit.name().toLowerCase(Locale.ROOT)),
              new ConfigType<>(ConfigType.Id.INT, type.description(), type.parser()),
              isLast ? String.valueOf(requireNonNull(topicKey.defaultValue()) / unitMs) : null,
              topicKey.documentation());
      synonyms.add(new ConfigSynonym(key, unitMs));
    }
    return List.copyOf(synonyms);
  }

  /** Converts a value of this key to the topic key's unit. */
  String toTopicText(String text) {
    if (unitMs == 1) {
      return text;
    }
    long count = Long.parseLong(key.normalize(text));
    return String.valueOf(count < 0 ? count : Math.min(count, Long.MAX_VALUE / unitMs) * unitMs);
  }
}
