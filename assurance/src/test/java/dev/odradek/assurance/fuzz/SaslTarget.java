package dev.odradek.assurance.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import dev.odradek.metadata.security.ScramCredential;
import dev.odradek.metadata.security.ScramMechanism;
import dev.odradek.platform.ManualClock;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.security.sasl.AuthenticationException;
import dev.odradek.server.security.sasl.OAuthBearerSaslServer;
import dev.odradek.server.security.sasl.PlainSaslServer;
import dev.odradek.server.security.sasl.SaslServerMechanism;
import dev.odradek.server.security.sasl.ScramSaslServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Fuzzes the SASL mechanisms. The input is a byte that chooses the mechanism, and one client
 * message on each line. The client knows no secret, so authentication must never succeed.
 */
final class SaslTarget implements FuzzTarget {
  private final ScramCredential credential =
      ScramCredential.of(ScramMechanism.SHA_256, UUID.randomUUID().toString());
  private final OAuthBearerSaslServer bearer;

  SaslTarget(Path dir) throws IOException, JOSEException {
    Path keys =
        Files.writeString(
            Files.createDirectories(dir).resolve("keys.json"),
            new JWKSet(new ECKeyGenerator(Curve.P_256).keyID("k").generate()).toString());
    bearer =
        new OAuthBearerSaslServer(
            new BrokerConfig(
                Map.of(
                    "sasl.oauthbearer.jwks.endpoint.url",
                    keys.toUri().toString(),
                    "sasl.oauthbearer.allow.unverified.issuer",
                    "true")),
            new ManualClock());
  }

  @Override
  public List<byte[]> seeds() {
    return List.of(
        FuzzTarget.input(0, "ann\0ann\0guess".getBytes(UTF_8)),
        FuzzTarget.input(
            1,
            "n,a=a=2Cn,n=a=2Cn,r=abc,x=y\nc=biws,r=$nonce,p=AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="
                .getBytes(UTF_8)),
        FuzzTarget.input(2, "n,a=ann,\1auth=Bearer e30.e30.AA\1\1".getBytes(UTF_8)),
        FuzzTarget.input(
            3,
            "{\"alg\":\"ES256\",\"kid\":\"k\"}\n{\"sub\":\"ann\",\"exp\":9999999999}\nsignature"
                .getBytes(UTF_8)),
        FuzzTarget.input(
            3, "{\"alg\":\"none\"}\n{\"sub\":\"ann\",\"exp\":9999999999}\n".getBytes(UTF_8)));
  }

  @Override
  public void run(byte[] input) {
    List<String> lines = List.of(new String(input, 1, input.length - 1, UTF_8).split("\n", -1));
    try {
      switch (input[0] & 3) {
        case 0 -> authenticate(new PlainSaslServer((user, password) -> false), lines);
        case 1 -> authenticate(new ScramSaslServer(user -> credential), lines);
        case 2 -> authenticate(bearer, lines);
        default ->
            authenticate(
                bearer,
                List.of(
                    lines.stream()
                        .map(
                            part ->
                                Base64.getUrlEncoder()
                                    .withoutPadding()
                                    .encodeToString(part.getBytes(UTF_8)))
                        .collect(joining(".", "n,,\1auth=Bearer ", "\1\1"))));
      }
    } catch (AuthenticationException rejected) {
      assertThat(rejected).message().as("what is logged").doesNotContain("\n", "\r");
    }
  }

  private static void authenticate(SaslServerMechanism saslServer, List<String> messages)
      throws AuthenticationException {
    String nonce = "";
    for (String message : messages) {
      SaslServerMechanism.Step turn = saslServer.evaluateResponse(message.replace("$nonce", nonce));
      assertThat(turn.principalName()).isNull();
      nonce = turn.serverMessage().substring("r=".length(), turn.serverMessage().indexOf(','));
    }
  }
}
