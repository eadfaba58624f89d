package dev.odradek.integration.testkit;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.WireClient;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ApiVersionsResponse;
import dev.odradek.server.request.KafkaRelease;
import dev.odradek.testkit.EmbeddedCluster;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests {@code poseAs}: the broker offers exactly the API versions that an older Kafka release's
 * client knows.
 */
class PoseAsReleaseTest {
  @ParameterizedTest
  @ValueSource(strings = {"0.11.0.3", "1.1.1", "2.8.2", "3.9.2"})
  void aPosingBrokerOffersWhatThatReleasesClientKnowsAndServesNoMore(String release)
      throws Exception {
    Map<Short, Short> known = highestVersions(release);
    // The client knows Envelope, but no broker offers it to clients.
    known
        .keySet()
        .removeIf(
            id -> ApiKey.of(id) == null || KafkaRelease.INTER_BROKER_APIS.contains(ApiKey.of(id)));

    // Before Kafka 4.1 it knows only an early access of the share APIs, which no broker offers by
    // default.
    known.keySet().removeIf(id -> ApiKey.of(id).title().startsWith("Share"));
    try (EmbeddedCluster kafka = EmbeddedCluster.builder().poseAs(release).start();
        var wire = new WireClient(kafka.bootstrapServers(), null)) {
      var offered =
          wire.send(new ApiVersionsRequest(), 0).receive(ApiVersionsResponse.class).apiKeys();

      assertThat(offered.stream().collect(toMap(each -> each.apiKey(), each -> each.maxVersion())))
          .isEqualTo(known);
      assertThat(
              wire.sendBytes(
                      wire.frame(
                          ApiKey.METADATA,
                          known.get(ApiKey.METADATA.id()) + 1,
                          new byte[] {0, 0, 0, 0, 0, 0, 0}))
                  .isClosedByBroker())
          .isTrue();
    }
  }

  private static Map<Short, Short> highestVersions(String release) throws Exception {
    URL[] path = {
      Path.of("../compat-tests/target/java-clients/kafka-clients-" + release + ".jar")
          .toUri()
          .toURL(),
      Path.of("target/old-libraries/slf4j-api-1.7.36.jar").toUri().toURL()
    };
    Map<Short, Short> highest = new HashMap<>();
    try (var loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
      Class<?> keys = loader.loadClass("org.apache.kafka.common.protocol.ApiKeys");
      for (Object key : keys.getEnumConstants()) {
        highest.put(
            keys.getField("id").getShort(key), (Short) keys.getMethod("latestVersion").invoke(key));
      }
    }
    return highest;
  }
}
