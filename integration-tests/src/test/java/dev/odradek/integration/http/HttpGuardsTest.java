package dev.odradek.integration.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.WireTopic;
import dev.odradek.integration.HttpApiClient;
import dev.odradek.platform.FaultyTcpProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests the HTTP listener's defences: allowed hosts, cross-site requests, size limits and slow
 * clients.
 */
class HttpGuardsTest extends HttpTestBase {
  private static final String CREATION = "POST /topics {'topic':'made'}";

  private Socket open() throws IOException {
    var socket = closeLater(new Socket(url().getHost(), url().getPort()));
    socket.setSoTimeout(30_000);
    return socket;
  }

  private String exchange(String request) throws IOException {
    Socket socket = open();
    socket.getOutputStream().write(request.getBytes(UTF_8));
    return new String(socket.getInputStream().readAllBytes(), UTF_8);
  }

  private String get(String path, String host) throws IOException {
    return exchange("GET " + path + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n");
  }

  @ParameterizedTest
  @CsvSource({
    "localhost:1, 200",
    "10.1.2.3, 200",
    "[::1]:80, 200",
    "Proxy.Example.:443, 200",
    "kafka, 200",
    "evil.example, 403",
    "localhost.evil.example, 403",
    "1.2.3.4.evil.example, 403",
    "localhost@evil.example, 403"
  })
  void onlyItsOwnHostsAreServed(String host, String status) throws IOException {
    config.putAll(
        Map.of(
            "http.allowed.hosts",
            "proxy.example",
            "advertised.listeners",
            "PLAINTEXT://kafka:9092"));

    assertThat(get("/api/v1/topics", host)).startsWith("HTTP/1.1 " + status);
  }

  @ParameterizedTest
  @CsvSource({
    "Origin, http://evil.example",
    "Origin, null",
    "Origin, http://localhost:1",
    "Sec-Fetch-Site, cross-site",
    "Sec-Fetch-Site, same-site"
  })
  void anotherSitesPageChangesNothing(String header, String value) {
    assertThat(web().with(header, value).errorMessage(403, CREATION)).contains("another site");
    assertThat(web().call("GET /topics").get("total").asInt()).isZero();
  }

  @Test
  void theConsolesOwnPageMayMakeChanges() {
    assertThat(
            web()
                .with("Origin", "http://" + url().getAuthority())
                .call(CREATION)
                .get("topic")
                .asText())
        .isEqualTo("made");
  }

  @Test
  void testControlsAreOffAndOnlyTheConsolesFilesAreServed() throws IOException {
    assertThat(web().send("POST", "/api/v1/test/brokers/1/kill", "").body())
        .contains("--test-controls");
    assertThat(web().page("/api/v1/openapi.json")).doesNotContain("/test/");
    assertThat(get("/", "localhost"))
        .contains("<title>Odradek", "default-src 'none'; script-src 'self';", "nosniff")
        .doesNotContain("unsafe-");
    assertThat(web().page("/lib/lit-html.js")).isNotEmpty();
    for (String path :
        List.of(
            "/../settings/kafka-settings.txt",
            "/%2e%2e/console/app.js",
            "/lib/../app.js",
            "/api/v1/%zz")) {
      assertThat(get(path, "localhost")).as(path).matches("(?s)HTTP/1.1 40[04].*");
    }
  }

  @Test
  void whatIsTooLargeOrNoHttpIsRejectedAndOthersCarryOn() throws IOException {
    assertThat(web().errorMessage(413, "POST /topics {'topic':'" + "a".repeat(3 << 20) + "'}"))
        .contains("2 MiB");
    assertThat(web().errorMessage(400, "POST /topics {'settings':" + "[".repeat(5000)))
        .contains("not a JSON object");
    assertThat(exchange("\0\0\0\20\0\22 kafka\r\n\r\n")).startsWith("HTTP/1.1 400");
    web().call(CREATION);
  }

  @Test
  void idleAndNonReadingConnectionsBlockNoOtherClient() throws IOException {
    WireTopic orders = newTopic(1).append("x".repeat(1_000_000));
    String request = "GET /api/v1/topics/" + topic + "/records/0/0 HTTP/1.1\r\n\r\n";
    for (int i = 0; i < 100; i++) {
      open().getOutputStream().write((i < 3 ? request.repeat(50) : "GET /").getBytes(UTF_8));
    }

    assertThat(orders.append("more").endOffset()).isEqualTo(2);
    assertThat(web().page("/health")).isEqualTo("{\"isServing\":true}");
  }

  @Test
  void healthSaysWhyABrokerDoesNotServeYetOrAnyMore() {
    int port = FaultyTcpProxy.freePort();
    config.put("http.listener", "localhost:" + port);
    var health = new HttpApiClient(URI.create("http://localhost:" + port));
    Set<String> seen = ConcurrentHashMap.newKeySet();
    disk.onFsync(
        () -> {
          HttpResponse<String> answer = health.send("GET", "/health", "");
          seen.add(
              answer.statusCode()
                  + " "
                  + HttpApiClient.parse(answer.body()).path("reason").asText());
        });

    newTopic(1).append("a");
    stop();

    assertThat(seen)
        .contains(
            "503 It is waiting for its metadata.",
            "503 It is opening its logs.",
            "200 ",
            "503 It is stopping.");
  }

  @Test
  void aPortThatIsTakenStopsTheStartUnlessTheNextWillDo() throws IOException {
    int port = closeLater(new ServerSocket(0, 1, InetAddress.getLoopbackAddress())).getLocalPort();
    config.put("http.listener", "127.0.0.1:" + port);
    assertThatThrownBy(this::broker)
        .hasMessageContainingAll("Cannot listen on 127.0.0.1:" + port, "http.listener");

    config.put("http.listener", "127.0.0.1:" + port + "+");

    assertThat(url().getPort()).isGreaterThan(port);
  }
}
