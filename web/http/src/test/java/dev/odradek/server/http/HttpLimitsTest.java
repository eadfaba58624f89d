package dev.odradek.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.security.Acls;
import dev.odradek.metadata.security.ClientEntity;
import dev.odradek.metadata.security.ScramCredential;
import dev.odradek.metadata.security.ScramMechanism;
import dev.odradek.metadata.security.SecuritySnapshot;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.security.ListenerSecurity;
import dev.odradek.server.security.ListenerSecurityRegistry;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests what a real broker cannot be made to show: a client on another machine, and requests that
 * never finish.
 */
class HttpLimitsTest implements HttpBackend {
  private final ManualClock clock = new ManualClock();
  private final Map<String, String> properties =
      new HashMap<>(Map.of("http.listener", "localhost:0"));
  private final Semaphore stalled = new Semaphore(0);
  private final List<AutoCloseable> opened = new ArrayList<>();
  private BrokerConfig config;
  private ListenerSecurityRegistry securityRegistry;
  @TempDir Path directory;

  @Override
  public String unavailableReason() {
    return null;
  }

  @Override
  public ListenerSecurity listenerSecurity(String listener) {
    return securityRegistry.of(listener);
  }

  @Override
  public List<HttpMount> mounts() {
    return List.of(
        new HttpMount("/metrics", true, (asking, url, principal) -> stall()),
        new HttpMount(
            "", true, (asking, url, principal) -> WebResponse.of("text/plain", new byte[0])));
  }

  /** Blocks the request until the listener closes. */
  private WebResponse stall() {
    stalled.release();
    try {
      new Semaphore(0).acquire();
      throw new AssertionError("Nobody releases that semaphore.");
    } catch (InterruptedException e) {
      throw new RejectedExecutionException(e);
    }
  }

  private <T extends AutoCloseable> T closeLater(T resource) {
    opened.add(0, resource);
    return resource;
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  private void startSecurity() throws IOException {
    config = new BrokerConfig(properties);
    securityRegistry = closeLater(new ListenerSecurityRegistry(config, clock));
    securityRegistry.storeBootstrapUsers(
        closeLater(closeLater(new LocalMetadataTree(new LocalDisk(), directory)).newSession()));
    var bob =
        Map.of(
            ScramMechanism.SHA_256.mechanismName(),
            ScramCredential.of(ScramMechanism.SHA_256, "secret").serialize());
    securityRegistry.reconfigure(
        config, new SecuritySnapshot(new Acls(Map.of()), Map.of(ClientEntity.ofUser("bob"), bob)));
  }

  /**
   * Routes a request directly. The address is only a value in the request, and nothing is sent to
   * it.
   */
  private WebResponse get(String from, String user) throws IOException {
    var headers = new DefaultHttpHeaders();
    if (user != null) {
      headers.set(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString((user + ":secret").getBytes(UTF_8)));
    }
    return new HttpRouter(this, new HttpAuthFilter(config.http(), this, clock))
        .handle(
            new WebRequest("GET", "/", headers, new byte[0], InetAddress.getByName(from), null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SCRAM-SHA-256       | false | 127.0.0.1 | bob | 200
          SCRAM-SHA-256       | false | ::1       |     | 401
          SCRAM-SHA-256       | false | 192.0.2.1 | bob | 403
          SCRAM-SHA-256       | false | 192.0.2.1 |     | 403
          SCRAM-SHA-256,PLAIN | false | 192.0.2.1 | bob | 403
          SCRAM-SHA-256,PLAIN | true  | 192.0.2.1 | ann | 200
          SCRAM-SHA-256,PLAIN | true  | 192.0.2.1 | bob | 401
          """)
  void aScramPasswordIsNeitherRequestedNorAcceptedInPlaintextFromAnotherMachine(
      String mechanisms, boolean hasPlainUser, String from, String user, int status)
      throws IOException {
    properties.put("listeners", "SASL_PLAINTEXT://localhost:0");
    properties.put("sasl.enabled.mechanisms", mechanisms);
    if (hasPlainUser) {
      properties.put(
          "listener.name.sasl_plaintext.plain.sasl.jaas.config",
          "org.apache.kafka.common.security.plain.PlainLoginModule required user_ann=secret;");
    }
    startSecurity();

    WebResponse response = get(from, user);

    assertThat(response.status()).isEqualTo(status);
    assertThat(response.headers().containsKey("WWW-Authenticate")).isEqualTo(status == 401);
  }

  @Test
  void theConfigThatTheErrorNamesAllowsPlaintextPasswords() throws IOException {
    properties.put("listeners", "SASL_PLAINTEXT://localhost:0");
    properties.put("sasl.enabled.mechanisms", "SCRAM-SHA-256");
    startSecurity();
    assertThat(get("192.0.2.1", "bob").body())
        .asString(UTF_8)
        .contains("http.allow.plaintext.passwords");

    properties.put("http.allow.plaintext.passwords", "true");
    directory = directory.resolve("second");
    startSecurity();

    assertThat(get("192.0.2.1", "bob").status()).isEqualTo(200);
  }

  private Socket send(HttpListener listener, String path) throws IOException {
    Socket socket = closeLater(new Socket("localhost", listener.uri().getPort()));
    socket.getOutputStream().write(("GET " + path + " HTTP/1.0\r\n\r\n").getBytes(UTF_8));
    return socket;
  }

  @Test
  void aHealthCheckIsServedWhileSlowRequestsHoldEveryPermit() throws Exception {
    startSecurity();
    var listener = closeLater(new HttpListener(config.http(), this, clock));
    for (int i = 0; i < 64; i++) {
      send(listener, "/metrics");
    }
    stalled.acquire(64);

    assertThat(send(listener, "/health").getInputStream())
        .asString(UTF_8)
        .startsWith("HTTP/1.1 200");
    assertThat(send(listener, "/").getInputStream()).asString(UTF_8).startsWith("HTTP/1.1 503");
  }
}
