package dev.odradek.assurance.differential;

import static java.util.stream.Collectors.toMap;

import dev.odradek.protocol.message.ApiKey;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The API versions that a run sends, and those whose responses it compares. Against Kafka 3 it
 * compares only the versions that Kafka 4 dropped, and sends others only to build up state.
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

  /** Returns the scope of the versions that this one leaves out and Kafka 3 serves. */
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
    // Old Fetch versions also have to be tried on records in the v2 format, which takes Produce v3
    // or later.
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
