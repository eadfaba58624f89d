package dev.odradek.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.access.Access;
import dev.odradek.metadata.access.Acls;
import dev.odradek.metadata.access.ClientEntity;
import dev.odradek.metadata.access.Credential;
import dev.odradek.metadata.access.Scram;
import dev.odradek.metadata.store.LocalTree;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.server.security.Door;
import dev.odradek.server.security.Doors;
import dev.odradek.server.settings.BrokerSettings;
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

/** What a real broker cannot be made to show: a client on another machine, and endless requests. */
class HttpLimitsTest implements Venue {
  private final ManualClock clock = new ManualClock();
  private final Map<String, String> given = new HashMap<>(Map.of("http.listener", "localhost:0"));
  private final Semaphore stalled = new Semaphore(0);
  private final List<AutoCloseable> opened = new ArrayList<>();
  private BrokerSettings settings;
  private Doors doors;
  @TempDir Path folder;

  @Override
  public String absence() {
    return null;
  }

  @Override
  public Door door(String listener) {
    return doors.of(listener);
  }

  @Override
  public List<HttpMount> mounts() {
    return List.of(
        new HttpMount("/metrics", true, (asking, url, guest) -> stall()),
        new HttpMount("", true, (asking, url, guest) -> Answer.of("text/plain", new byte[0])));
  }

  /** Stalls its request until the listener closes. */
  private Answer stall() {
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

  private void openDoors() throws IOException {
    settings = new BrokerSettings(given);
    doors = closeLater(new Doors(settings, clock));
    doors.enrolUsers(closeLater(closeLater(new LocalTree(new LocalDisk(), folder)).newSession()));
    var bob = Map.of(Scram.SHA_256.title(), Credential.of(Scram.SHA_256, "secret").print());
    doors.follow(settings, new Access(new Acls(Map.of()), Map.of(ClientEntity.ofUser("bob"), bob)));
  }

  /** The address is only a value in the request. Nothing is sent to it. */
  private Answer ask(String from, String user) throws IOException {
    var headers = new DefaultHttpHeaders();
    if (user != null) {
      headers.set(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString((user + ":secret").getBytes(UTF_8)));
    }
    return new Reception(this, new Bouncer(settings.http(), this, clock))
        .answer(new Asking("GET", "/", headers, new byte[0], InetAddress.getByName(from), null));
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
  void aStoredUsersPasswordIsNeitherAskedForNorTakenInClearFromAnotherMachine(
      String mechanisms, boolean hasPlainUser, String from, String user, int status)
      throws IOException {
    given.put("listeners", "SASL_PLAINTEXT://localhost:0");
    given.put("sasl.enabled.mechanisms", mechanisms);
    if (hasPlainUser) {
      given.put(
          "listener.name.sasl_plaintext.plain.sasl.jaas.config",
          "org.apache.kafka.common.security.plain.PlainLoginModule required user_ann=secret;");
    }
    openDoors();

    Answer answer = ask(from, user);

    assertThat(answer.status()).isEqualTo(status);
    assertThat(answer.headers().containsKey("WWW-Authenticate")).isEqualTo(status == 401);
  }

  @Test
  void unlessTheSettingThatTheRefusalNamesAllowsIt() throws IOException {
    given.put("listeners", "SASL_PLAINTEXT://localhost:0");
    given.put("sasl.enabled.mechanisms", "SCRAM-SHA-256");
    openDoors();
    assertThat(ask("192.0.2.1", "bob").body())
        .asString(UTF_8)
        .contains("http.allow.plaintext.passwords");

    given.put("http.allow.plaintext.passwords", "true");
    folder = folder.resolve("second");
    openDoors();

    assertThat(ask("192.0.2.1", "bob").status()).isEqualTo(200);
  }

  private Socket send(HttpListener listener, String path) throws IOException {
    Socket socket = closeLater(new Socket("localhost", listener.link().getPort()));
    socket.getOutputStream().write(("GET " + path + " HTTP/1.0\r\n\r\n").getBytes(UTF_8));
    return socket;
  }

  @Test
  void healthIsAnsweredWhileSlowRequestsTakeEveryPlace() throws Exception {
    openDoors();
    var listener = closeLater(new HttpListener(settings.http(), this, clock));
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
