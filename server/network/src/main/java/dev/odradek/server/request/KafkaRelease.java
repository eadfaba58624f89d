package dev.odradek.server.request;

import static dev.odradek.platform.Sanitizer.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.odradek.protocol.message.ApiKey;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The APIs of one release of Apache Kafka, each with its highest version. */
public record KafkaRelease(String name, Map<ApiKey, Short> highestVersions) {
  /** These APIs are served only for other brokers, so no release advertises them. */
  public static final Set<ApiKey> INTER_BROKER_APIS =
      Set.of(
          ApiKey.ENVELOPE,
          ApiKey.INITIALIZE_SHARE_GROUP_STATE,
          ApiKey.READ_SHARE_GROUP_STATE,
          ApiKey.WRITE_SHARE_GROUP_STATE,
          ApiKey.DELETE_SHARE_GROUP_STATE);

  /** The release whose schemas the codec is generated from. */
  public static final KafkaRelease NEWEST =
      new KafkaRelease(
          "4.4",
          Stream.of(ApiKey.values())
              .filter(key -> !INTER_BROKER_APIS.contains(key))
              .collect(
                  toMap(
                      key -> key,
                      ApiKey::highestVersion,
                      (one, same) -> one,
                      () -> new EnumMap<>(ApiKey.class))));

  public KafkaRelease {
    highestVersions = Collections.unmodifiableMap(highestVersions);
  }

  /**
   * Returns the release with a name such as "2.8" or "2.8.2".
   *
   * @throws IllegalArgumentException if the release is unknown
   */
  public static KafkaRelease named(String requestedName) {
    Map<String, ApiKey> keys = Stream.of(ApiKey.values()).collect(toMap(ApiKey::title, key -> key));
    Map<ApiKey, Short> highest = new EnumMap<>(ApiKey.class);
    List<String> names = new ArrayList<>();
    for (String line : history()) {
      String[] words = line.split("[ =]", -1);
      for (int i = 1; i < words.length; i += 2) {
        highest.put(requireNonNull(keys.get(words[i])), Short.valueOf(words[i + 1]));
      }
      if (requestedName.strip().matches(Pattern.quote(words[0]) + "(\\.\\d+)*")) {
        return new KafkaRelease(words[0], highest);
      }
      names.add(words[0]);
    }
    throw new IllegalArgumentException(
        "There is no Kafka release %s. Choose one of %s."
            .formatted(quote(requestedName), String.join(", ", names)));
  }

  private static List<String> history() {
    try (InputStream list =
        requireNonNull(KafkaRelease.class.getResourceAsStream("releases.txt"))) {
      return new String(list.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the API's highest version, or -1 if this release does not have the API. */
  short highestVersion(ApiKey key) {
    return highestVersions.getOrDefault(key, (short) -1);
  }

  /**
   * Returns true if the broker's feature levels may be advertised. A client that sees them uses API
   * versions that came with Kafka 4, such as EndTxn v5.
   */
  boolean supportsFeatures() {
    return highestVersion(ApiKey.END_TXN) >= 5;
  }
}
