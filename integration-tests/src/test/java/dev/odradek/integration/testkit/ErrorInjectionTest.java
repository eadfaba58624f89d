package dev.odradek.integration.testkit;

import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.WireClient;
import dev.odradek.integration.MessageReflection;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ApiVersionsResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.request.KafkaRelease;
import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.RequestRule;
import dev.odradek.testkit.engine.EmbeddedClusterBuilder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Tests that a testkit rule can inject an error into the response of every API version. */
class ErrorInjectionTest {
  private static final Map<String, Object> VALUES =
      Map.of(
          "acks",
          (short) 1,
          "name",
          "orders",
          "topic",
          "orders",
          "topicNames",
          "orders",
          "groups",
          "team",
          "groupIds",
          "team",
          "groupsNames",
          "team",
          "coordinatorKeys",
          "team",
          "transactionalIds",
          "till");

  @Test
  void aRuleCanFailEveryVersionOfEveryApi() throws Exception {
    List<String> unharmed = new ArrayList<>();
    try (EmbeddedCluster kafka = new EmbeddedClusterBuilder().start();
        var wire = new WireClient(kafka.bootstrapServers(), null)) {
      Map<ApiKey, Integer> lowest = new HashMap<>();
      wire.send(new ApiVersionsRequest(), 0)
          .receive(ApiVersionsResponse.class)
          .apiKeys()
          .forEach(api -> lowest.put(ApiKey.of(api.apiKey()), (int) api.minVersion()));
      for (ApiKey key : new TreeSet<>(KafkaRelease.NEWEST.highestVersions().keySet())) {
        int lowestVersion = lowest.getOrDefault(key, 0);
        RequestRule rule = kafka.requests(key.title()).failWith("POLICY_VIOLATION");
        for (int version = lowestVersion; version <= key.highestVersion(); version++) {
          Message response =
              wire.send(MessageReflection.request(key, VALUES), version).receive(Message.class);
          if (!MessageReflection.errorsIn(response).contains(POLICY_VIOLATION)) {
            unharmed.add(key.title() + " v" + version);
          }
        }
        assertThat(rule.hits()).isEqualTo(key.highestVersion() + 1 - lowestVersion);
      }
    }

    assertThat(unharmed)
        .as("only those whose responses have no place for an error")
        .containsExactly("DescribeLogDirs v0", "DescribeLogDirs v1", "DescribeLogDirs v2");
  }
}
