package dev.odradek.compat.differential;

import static java.util.stream.Collectors.toMap;

import dev.odradek.protocol.message.ApiKey;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The versions that a run sends, and those whose replies it judges. Against Kafka 3, it judges only
 * what Kafka 4 dropped, and sends the rest to bring both brokers into some state.
 */
record VersionScope(Map<ApiKey, List<Integer>> sent, Map<ApiKey, List<Integer>> compared) {
  static VersionScope of(BrokerUnderTest odradek, BrokerUnderTest kafka4) {
    var versions =
        forEachApi(
            key ->
                odradek.versions(key, false).stream()
                    .filter(kafka4.versions(key, true)::contains)
                    .toList());
    return new VersionScope(versions, versions);
  }

  /** What this one leaves out, as far as Kafka 3 has it. */
  VersionScope droppedVersions(BrokerUnderTest odradek, BrokerUnderTest kafka3) {
    var shared =
        forEachApi(
            key ->
                odradek.versions(key, false).stream()
                    .filter(kafka3.versions(key, false)::contains)
                    .toList());
    var dropped =
        forEachApi(
            key -> shared.get(key).stream().filter(version -> !isCompared(key, version)).toList());
    // Reads of the old formats need records in the new one, too.
    return new VersionScope(
        forEachApi(
            key ->
                dropped.get(key).isEmpty() || key == ApiKey.PRODUCE
                    ? shared.get(key).stream().limit(5).toList()
                    : dropped.get(key)),
        dropped);
  }

  private static Map<ApiKey, List<Integer>> forEachApi(Function<ApiKey, List<Integer>> versions) {
    return Stream.of(ApiKey.values()).collect(toMap(key -> key, versions));
  }

  List<Integer> versionsOf(ApiKey key) {
    return sent.get(key);
  }

  boolean isCompared(ApiKey key, int version) {
    return compared.get(key).contains(version);
  }
}
