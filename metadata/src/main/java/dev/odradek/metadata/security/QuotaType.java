package dev.odradek.metadata.security;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The kinds of client quota. */
public enum QuotaType {
  PRODUCER_BYTE_RATE,
  CONSUMER_BYTE_RATE,
  /** A percentage of one thread's time. */
  REQUEST_PERCENTAGE;

  public static Optional<QuotaType> named(String key) {
    return Stream.of(values()).filter(each -> each.key().equals(key)).findAny();
  }

  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  public boolean isValid(double value) {
    return value > 0
        && value <= Long.MAX_VALUE
        && (this == REQUEST_PERCENTAGE || value == Math.rint(value));
  }

  /** Returns the valid quotas in an entity's config. Old tools may have stored any text there. */
  static Map<QuotaType, Double> parseAll(Map<String, String> config) {
    Map<QuotaType, Double> quotas = new EnumMap<>(QuotaType.class);
    for (QuotaType quota : values()) {
      String text = config.getOrDefault(quota.key(), "");
      if (text.matches("\\d+(\\.\\d+)?(E-?\\d+)?") && quota.isValid(Double.parseDouble(text))) {
        quotas.put(quota, Double.valueOf(text));
      }
    }
    return quotas;
  }
}
