package dev.odradek.integration.http;

import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.AclRules;
import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.TestCertificates;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.HttpApiClient;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.EnvelopeRequest;
import dev.odradek.protocol.message.EnvelopeResponse;
import dev.odradek.protocol.message.FindCoordinatorRequest;
import dev.odradek.protocol.message.FindCoordinatorResponse;
import dev.odradek.server.broker.Broker;
import dev.odradek.server.broker.ServerProcess;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests authentication and ACLs over HTTP. There are two brokers, so that part of each response
 * comes from the broker that was not called.
 */
class HttpAccessTest extends BrokerTestBase {
  private final TestCertificates certificates = TestCertificates.named("broker");
  private final Map<String, String> config = new HashMap<>(SecuredMode.brokerConfig(certificates));
  @TempDir Path dir;
  private ServerProcess serverProcess;

  private ServerProcess serverProcess() {
    if (serverProcess == null) {
      config.putAll(
          Map.of(
              "log.dirs",
              dir.toString(),
              "http.listener",
              "localhost:0",
              "offsets.topic.num.partitions",
              "2"));
      serverProcess = closeLater(ServerProcess.start(config, 2));
    }
    return serverProcess;
  }

  @Override
  protected String address() {
    return "localhost:" + serverProcess().brokers().get(0).port();
  }

  private WireClient wireOf(String user) {
    return closeLater(
        new WireClient(address(), certificates.clientContext(null)).logIn(user, user + "-secret"));
  }

  private HttpApiClient web(TestCertificates own) {
    return new HttpApiClient(
        serverProcess().consoleUri().orElseThrow(), certificates.clientContext(own));
  }

  @ParameterizedTest
  @ValueSource(strings = {"SCRAM-SHA-512", "SCRAM-SHA-512,PLAIN"})
  void allButHealthNeedsTlsAndALogin(String mechanisms) {
    config.put("sasl.enabled.mechanisms", mechanisms);
    var plain =
        new HttpApiClient(
            URI.create(
                serverProcess().consoleUri().orElseThrow().toString().replace("https", "http")));

    assertThat(plain.send("GET", "/health", "").statusCode()).isEqualTo(200);
    assertThat(plain.as("broker", "broker-secret").send("GET", "/metrics", "").body())
        .contains("https://");
    for (String path : List.of("/", "/metrics", "/api/v1/cluster")) {
      assertThat(web(null).send("GET", path, "").headers().firstValue("WWW-Authenticate"))
          .get()
          .asString()
          .startsWith("Basic");
    }
    for (HttpApiClient stranger :
        List.of(
            web(null).as("alice", "wrong"),
            web(null).as("nobody", "x"),
            web(null).with("Authorization", "Basic !"))) {
      assertThat(stranger.send("GET", "/api/v1/cluster", "").statusCode()).isEqualTo(401);
    }
    assertThat(web(null).as("alice", "alice-secret").call("GET /cluster").get("user").asText())
        .isEqualTo("alice");
  }

  @Test
  void aCertificateNamesItsUser() {
    config.keySet().removeIf(key -> key.contains("sasl"));
    config.putAll(
        Map.of(
            "listeners",
            "SSL://localhost:0",
            "ssl.client.auth",
            "required",
            "super.users",
            "User:CN=odradek"));

    assertThat(web(certificates).call("GET /cluster").get("user").asText()).isEqualTo("CN=odradek");
    assertThatThrownBy(() -> web(null).page("/metrics")).hasCauseInstanceOf(IOException.class);
  }

  @Test
  void aUserSeesAndDoesOnlyWhatTheAclsAllowOnEitherBroker() {
    HttpApiClient root = web(null).as("broker", "broker-secret");
    for (String name : List.of("open", "secret")) {
      root.call("POST /topics {'topic':'" + name + "','partitions':2}");
      Stream.of(0, 1)
          .forEach(
              partition ->
                  root.call(
                      "POST /topics/"
                          + name
                          + "/records {'value':'v','partition':"
                          + partition
                          + "}"));
    }
    WireClient admin = wireOf("broker");
    admin.send(new FindCoordinatorRequest().key("team"), 3).receive(FindCoordinatorResponse.class);
    for (Broker broker : serverProcess().brokers()) {
      var member =
          new WireClassicMember(
              closeLater(
                  new WireClient("localhost:" + broker.port(), certificates.clientContext(null))
                      .logIn("broker", "broker-secret")),
              "team");
      member.commit(
          new WireTopic(
              admin, "secret", Uuid.parse(root.call("GET /topics/secret").get("id").asText())),
          0);
    }
    assertThat(root.call("GET /groups/team").toString()).contains("secret");
    AclRules.add(admin, "alice", "Describe Topic open");
    HttpApiClient alice = web(null).as("alice", "alice-secret");

    assertThat(HttpApiClient.each(alice.call("GET /topics?internal=true").get("topics"), "/name"))
        .containsExactly("open");
    assertThat(alice.call("GET /groups").get("total").asInt()).isZero();
    assertThat(alice.call("GET /cluster").toString()).doesNotContain("vitals");
    assertThat(alice.send("GET", "/metrics", "").statusCode()).isEqualTo(403);
    for (String line :
        List.of(
            "GET /topics/secret",
            "GET /topics/absent",
            "GET /topics/open/records",
            "GET /topics/open/export",
            "POST /topics/open/records []",
            "GET /topics/open/records/0/0",
            "GET /topics/open/records/1/0",
            "POST /topics/open/records {'partition':0}",
            "POST /topics/open/records {'partition':1}",
            "GET /topics/open/settings",
            "PATCH /topics/open/settings {'reset':['retention.ms']}",
            "DELETE /topics/open",
            "POST /topics {'topic':'new'}",
            "GET /groups/team",
            "POST /groups/team/offsets {'topic':'open','to':'latest'}",
            "DELETE /groups/team",
            "GET /clients",
            "GET /clients/2/1",
            "GET /refusals")) {
      assertThat(alice.call(403, line).get("error").asText()).endsWith("AUTHORIZATION_FAILED");
    }

    AclRules.add(
        admin, "alice", "Read Topic open", "Describe Group team", "Describe Cluster kafka-cluster");
    assertThat(alice.call("GET /topics/open/records").get("records")).hasSize(2);
    assertThat(alice.page("/api/v1/topics/open/export")).hasLineCount(2);
    assertThat(
            Stream.of(
                alice.call("GET /groups/team").toString(),
                alice.call("GET /refusals").toString(),
                alice.call("GET /clients").toString(),
                alice.page("/metrics")))
        .noneMatch(text -> text.contains("secret"));
    assertThat(wireOf("alice").send(new EnvelopeRequest()).isClosedByBroker()).isTrue();
  }

  @Test
  void onlyABrokerMaySendAQueryOnBehalfOfAPrincipal() {
    WireClient alice = wireOf("alice");
    byte[] frame = alice.frame(new EnvelopeRequest(), 0);
    ByteBuffer posing =
        ByteBuffer.allocate(
            frame.length + InterBrokerClient.CLIENT_ID.length() - WireClient.CLIENT_ID.length());
    int afterId = 14 + WireClient.CLIENT_ID.length();
    posing
        .putInt(posing.capacity() - 4)
        .put(frame, 4, 8)
        .putShort((short) InterBrokerClient.CLIENT_ID.length())
        .put(InterBrokerClient.CLIENT_ID.getBytes(UTF_8));
    posing.put(frame, afterId, frame.length - afterId);

    assertThat(alice.sendBytes(posing.array()).receive(EnvelopeResponse.class).errorCode())
        .isEqualTo(CLUSTER_AUTHORIZATION_FAILED);
  }
}
