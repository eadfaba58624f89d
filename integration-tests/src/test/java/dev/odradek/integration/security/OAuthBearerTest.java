package dev.odradek.integration.security;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.SASL_AUTHENTICATION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.HttpApiClient;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.SaslAuthenticateRequest;
import dev.odradek.protocol.message.SaslAuthenticateResponse;
import dev.odradek.protocol.message.SaslHandshakeRequest;
import dev.odradek.protocol.message.SaslHandshakeResponse;
import dev.odradek.server.broker.LocalCluster;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests OAUTHBEARER, with a token issuer on a loopback port. */
class OAuthBearerTest extends SecuredTestBase {
  private final List<JWK> published = new CopyOnWriteArrayList<>();
  private final Semaphore fetches = new Semaphore(0);
  private volatile CompletableFuture<?> issuerIsReady = completedFuture(null);
  private volatile boolean isIssuerDown;
  private ECKey key;
  private String issuer;

  @BeforeEach
  void startIssuer() throws Exception {
    key = newKey("first");
    published.add(key);
    var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/keys",
        exchange -> {
          fetches.release();
          issuerIsReady.join();
          respond(exchange, isIssuerDown ? "down" : new JWKSet(published).toString());
        });
    server.createContext(
        "/token",
        exchange ->
            respond(
                exchange,
                "{\"access_token\": \"%s\", \"expires_in\": 600}"
                    .formatted(sign(claims("admin"), key))));
    server.start();
    closeLater((AutoCloseable) () -> server.stop(0));
    issuer = "http://127.0.0.1:" + server.getAddress().getPort();
    config.put("sasl.enabled.mechanisms", "OAUTHBEARER,PLAIN");
    config.put("sasl.oauthbearer.jwks.endpoint.url", issuer + "/keys");
    config.put("sasl.oauthbearer.jwks.endpoint.refresh.ms", "1000");
    config.put("sasl.oauthbearer.expected.audience", "kafka");
    config.put("sasl.oauthbearer.expected.issuer", issuer);
  }

  private static void respond(HttpExchange exchange, String body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }

  private static ECKey newKey(String id) throws JOSEException {
    return new ECKeyGenerator(Curve.P_256).keyID(id).generate();
  }

  private JWTClaimsSet.Builder claims(String user) {
    long nowSeconds = clock.wallMs() / 1000;
    return new JWTClaimsSet.Builder()
        .subject(user)
        .issuer(issuer)
        .audience("kafka")
        .claim("iat", nowSeconds)
        .claim("exp", nowSeconds + 300);
  }

  private static String sign(JWTClaimsSet.Builder claims, ECKey key) {
    var token =
        new SignedJWT(
            new JWSHeader.Builder(JWSAlgorithm.ES256).keyID(key.getKeyID()).build(),
            claims.build());
    assertThatCode(() -> token.sign(new ECDSASigner(key))).doesNotThrowAnyException();
    return token.serialize();
  }

  private static ErrorCode present(WireClient wire, String token) {
    return offer(wire, token).receive(SaslAuthenticateResponse.class).errorCode();
  }

  private static WireClient offer(WireClient wire, String token) {
    wire.send(new SaslHandshakeRequest().mechanism("OAUTHBEARER"))
        .receive(SaslHandshakeResponse.class);
    return wire.send(
        new SaslAuthenticateRequest()
            .authBytes(("n,,\1auth=Bearer " + token + "\1\1").getBytes(UTF_8)));
  }

  @Test
  void aStockClientIsTheUserThatItsTokenNames() throws Exception {
    System.setProperty("org.apache.kafka.sasl.oauthbearer.allowed.urls", issuer + "/token");
    closeLater(
        (AutoCloseable)
            () -> System.clearProperty("org.apache.kafka.sasl.oauthbearer.allowed.urls"));
    Map<String, Object> client = clientConfig("OAUTHBEARER", "", "");
    client.put(
        "sasl.jaas.config",
        "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required clientId=a clientSecret=b;");
    client.put(
        "sasl.login.callback.handler.class",
        "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler");
    client.put("sasl.oauthbearer.token.endpoint.url", issuer + "/token");
    newTopic(1);

    assertThat(closeLater(Admin.create(client)).listTopics().names().get()).containsExactly(topic);
  }

  @Test
  void aTokenThatIsNotTheIssuersOrNotForNowOrNotForThisBrokerIsRejected() throws Exception {
    var guessed =
        new SignedJWT(
            new JWSHeader.Builder(JWSAlgorithm.HS256).keyID("first").build(),
            claims("admin").build());
    guessed.sign(new MACSigner(key.toPublicKey().getEncoded()));
    List<String> tokens =
        List.of(
            new PlainJWT(claims("admin").build()).serialize(),
            guessed.serialize(),
            sign(claims("admin"), newKey("first")),
            sign(claims("admin").claim("exp", clock.wallMs() / 1000 - 31), key),
            sign(claims("admin").claim("exp", null), key),
            sign(claims("admin").audience("mail"), key),
            sign(claims("admin").issuer("other"), key),
            sign(claims(null), key),
            "junk.junk.junk",
            " ".repeat(65_000));

    for (String token : tokens) {
      assertThat(present(unauthenticated(), token)).as(token).isEqualTo(SASL_AUTHENTICATION_FAILED);
      assertThat(log.linesWith(token)).isEmpty();
    }
    eventually().until(() -> log.linesWith("OAUTHBEARER login failed").size() == tokens.size());
  }

  @Test
  void aLoginEndsWithItsTokenUnlessItIsRenewed() {
    WireClient renewed = unauthenticated();
    WireClient expired = unauthenticated();
    List.of(renewed, expired)
        .forEach(wire -> assertThat(present(wire, sign(claims("alice"), key))).isEqualTo(NONE));

    clock.advance(Duration.ofSeconds(331));

    assertThat(present(renewed, sign(claims("alice"), key))).isEqualTo(NONE);
    assertThat(renewed.metadata().brokers()).hasSize(1);
    assertThat(expired.send(new MetadataRequest()).isClosedByBroker()).isTrue();
  }

  @Test
  void theIssuersNewKeyIsTakenUp() throws Exception {
    broker();
    ECKey second = newKey("second");
    published.add(second);

    clock.advance(Duration.ofSeconds(1));

    assertThat(present(unauthenticated(), sign(claims("alice"), second))).isEqualTo(NONE);
  }

  @Test
  void anyIssuerIsTakenOnlyIfTheConfigSaysSo() {
    config.remove("sasl.oauthbearer.expected.issuer");
    assertStartFails(
        "sasl.oauthbearer.expected.issuer", "sasl.oauthbearer.allow.unverified.issuer");

    config.put(
        "listener.name.sasl_plaintext.oauthbearer.sasl.oauthbearer.allow.unverified.issuer",
        "true");

    assertThat(present(unauthenticated(), sign(claims("alice").issuer("other"), key)))
        .isEqualTo(NONE);
  }

  @Test
  void anyAudienceIsTakenOnlyIfTheConfigSaysSo() {
    config.remove("sasl.oauthbearer.expected.audience");
    assertThat(present(unauthenticated(), sign(claims("alice"), key)))
        .isEqualTo(SASL_AUTHENTICATION_FAILED);
    stop();

    config.put("sasl.oauthbearer.allow.unverified.audience", "true");

    assertThat(present(unauthenticated(), sign(claims("alice"), key))).isEqualTo(NONE);
  }

  @Test
  void keysThatCannotBeFetchedAgainAreTrustedForOneMoreHour() {
    broker();
    isIssuerDown = true;

    clock.advance(Duration.ofMinutes(59));
    assertThat(present(unauthenticated(), sign(claims("alice"), key))).isEqualTo(NONE);
    clock.advance(Duration.ofMinutes(2));
    assertThat(present(unauthenticated(), sign(claims("alice"), key)))
        .isEqualTo(SASL_AUTHENTICATION_FAILED);

    isIssuerDown = false;
    clock.advance(Duration.ofSeconds(1));
    assertThat(present(unauthenticated(), sign(claims("alice"), key))).isEqualTo(NONE);
  }

  /** Makes the issuer hang, and returns a token whose key the broker has yet to fetch from it. */
  private String stallIssuer() throws JOSEException {
    broker();
    ECKey second = newKey("second");
    published.add(second);
    fetches.drainPermits();
    issuerIsReady = new CompletableFuture<>();
    closeLater((AutoCloseable) () -> issuerIsReady.complete(null));
    return sign(claims("admin"), second);
  }

  @Test
  void theTimeThatALoginWaitsForTheBrokerIsNotHeldAgainstIt() throws Exception {
    String token = stallIssuer();
    WireClient waiting = offer(unauthenticated(), token);
    fetches.acquire();

    clock.advance(Duration.ofMinutes(2));
    as("alice");
    issuerIsReady.complete(null);

    assertThat(waiting.receive(SaslAuthenticateResponse.class).errorCode()).isEqualTo(NONE);
  }

  @Test
  void slowTokensOverHttpKeepNeitherPasswordsNorHealthOut() throws Exception {
    config.put("http.listener", "localhost:0");
    String request = "GET / HTTP/1.0\r\nAuthorization: Bearer " + stallIssuer() + "\r\n\r\n";
    URI url = broker().consoleUri().orElseThrow();
    List<InputStream> answers = new ArrayList<>();
    for (int i = 0; i < 64; i++) {
      Socket socket = closeLater(new Socket(url.getHost(), url.getPort()));
      socket.getOutputStream().write(request.getBytes(UTF_8));
      answers.add(socket.getInputStream());
    }
    eventually().until(() -> answered(answers) >= 32);

    assertThat(new HttpApiClient(url).page("/health")).contains("true");
    assertThat(new HttpApiClient(url).as("alice", "alice-secret").page("/")).contains("Odradek");
    issuerIsReady.complete(null);
  }

  private static int answered(List<InputStream> answers) throws IOException {
    int count = 0;
    for (InputStream answer : answers) {
      count += answer.available() > 0 ? 1 : 0;
    }
    return count;
  }

  @Test
  void brokersLogInToEachOtherWithTokens() {
    config.put("log.dirs", dir.toString());
    config.put("sasl.oauthbearer.token.endpoint.url", issuer + "/token");
    LocalCluster cluster = closeLater(LocalCluster.start(config, 2));
    WireClient wire =
        closeLater(new WireClient("localhost:" + cluster.brokers().get(0).port(), null))
            .logIn("admin", "admin-secret");

    assertThat(WireTopic.create(wire, topic, 1, "min.insync.replicas=2").append("copied").values())
        .containsExactly("copied");
  }
}
