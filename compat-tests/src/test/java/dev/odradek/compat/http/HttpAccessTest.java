package dev.odradek.compat.http;

import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.BrokerTest;
import dev.odradek.compat.Certificates;
import dev.odradek.compat.Grants;
import dev.odradek.compat.MemberWire;
import dev.odradek.compat.Secured;
import dev.odradek.compat.TopicWire;
import dev.odradek.compat.Web;
import dev.odradek.compat.Wire;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.EnvelopeRequest;
import dev.odradek.protocol.message.EnvelopeResponse;
import dev.odradek.protocol.message.FindCoordinatorRequest;
import dev.odradek.protocol.message.FindCoordinatorResponse;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.server.Broker;
import dev.odradek.server.Station;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Two brokers with TLS, logins and ACLs, so that answers also come from the one that is not asked.
 */
@Tag("own-broker")
class HttpAccessTest extends BrokerTest {
  private final Certificates certificates = Certificates.named("broker");
  private final Map<String, String> settings = new HashMap<>(Secured.brokerSettings(certificates));
  @TempDir Path folder;
  private Station station;

  private Station station() {
    if (station == null) {
      settings.putAll(
          Map.of(
              "log.dirs",
              folder.toString(),
              "http.listener",
              "localhost:0",
              "offsets.topic.num.partitions",
              "2"));
      station = closeLater(Station.start(settings, 2));
    }
    return station;
  }

  @Override
  protected String address() {
    return "localhost:" + station().brokers().get(0).port();
  }

  private Wire wireOf(String user) {
    return closeLater(
        new Wire(address(), certificates.trustedByHolderOf(null)).logIn(user, user + "-secret"));
  }

  private Web web(Certificates own) {
    return new Web(station().link().orElseThrow(), certificates.trustedByHolderOf(own));
  }

  @ParameterizedTest
  @ValueSource(strings = {"SCRAM-SHA-512", "SCRAM-SHA-512,PLAIN"})
  void allButHealthNeedsTlsAndALogin(String mechanisms) {
    settings.put("sasl.enabled.mechanisms", mechanisms);
    var plain =
        new Web(URI.create(station().link().orElseThrow().toString().replace("https", "http")));

    assertThat(plain.send("GET", "/health", "").statusCode()).isEqualTo(200);
    assertThat(plain.as("broker", "broker-secret").send("GET", "/metrics", "").body())
        .contains("https://");
    for (String path : List.of("/", "/metrics", "/api/v1/cluster")) {
      assertThat(web(null).send("GET", path, "").headers().firstValue("WWW-Authenticate"))
          .get()
          .asString()
          .startsWith("Basic");
    }
    for (Web stranger :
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
    settings.keySet().removeIf(key -> key.contains("sasl"));
    settings.putAll(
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
    Web root = web(null).as("broker", "broker-secret");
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
    Wire admin = wireOf("broker");
    admin.send(new FindCoordinatorRequest().key("team"), 3).receive(FindCoordinatorResponse.class);
    for (Broker broker : station().brokers()) {
      var member =
          new MemberWire(
              closeLater(
                  new Wire("localhost:" + broker.port(), certificates.trustedByHolderOf(null))
                      .logIn("broker", "broker-secret")),
              "team");
      member.commit(
          new TopicWire(
              admin, "secret", Uuid.parse(root.call("GET /topics/secret").get("id").asText())),
          0);
    }
    assertThat(root.call("GET /groups/team").toString()).contains("secret");
    Grants.add(admin, "alice", "Describe Topic open");
    Web alice = web(null).as("alice", "alice-secret");

    assertThat(Web.each(alice.call("GET /topics?internal=true").get("topics"), "/name"))
        .containsExactly("open");
    assertThat(alice.call("GET /groups").get("total").asInt()).isZero();
    assertThat(alice.call("GET /cluster").toString()).doesNotContain("vitals");
    assertThat(alice.send("GET", "/metrics", "").statusCode()).isEqualTo(403);
    for (String line :
        List.of(
            "GET /topics/secret",
            "GET /topics/absent",
            "GET /topics/open/records",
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
            "GET /clients",
            "GET /clients/2/1",
            "GET /refusals")) {
      assertThat(alice.call(403, line).get("error").asText()).endsWith("AUTHORIZATION_FAILED");
    }

    Grants.add(
        admin, "alice", "Read Topic open", "Describe Group team", "Describe Cluster kafka-cluster");
    assertThat(alice.call("GET /topics/open/records").get("records")).hasSize(2);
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
  void onlyABrokerMayAskInAGuestsName() {
    Wire alice = wireOf("alice");
    byte[] frame = alice.frame(new EnvelopeRequest(), 0);
    ByteBuffer posing =
        ByteBuffer.allocate(frame.length + Peers.CLIENT_ID.length() - Wire.CLIENT_ID.length());
    int afterId = 14 + Wire.CLIENT_ID.length();
    posing
        .putInt(posing.capacity() - 4)
        .put(frame, 4, 8)
        .putShort((short) Peers.CLIENT_ID.length())
        .put(Peers.CLIENT_ID.getBytes(UTF_8));
    posing.put(frame, afterId, frame.length - afterId);

    assertThat(alice.sendBytes(posing.array()).receive(EnvelopeResponse.class).errorCode())
        .isEqualTo(CLUSTER_AUTHORIZATION_FAILED);
  }
}
