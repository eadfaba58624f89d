package dev.odradek.compat.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import dev.odradek.metadata.access.Credential;
import dev.odradek.metadata.access.Scram;
import dev.odradek.platform.ManualClock;
import dev.odradek.server.security.sasl.Bearer;
import dev.odradek.server.security.sasl.Examiner;
import dev.odradek.server.security.sasl.LoginRefused;
import dev.odradek.server.security.sasl.Plain;
import dev.odradek.server.security.sasl.ScramExaminer;
import dev.odradek.server.settings.BrokerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * A mechanism and its messages, a line each, from someone who knows no secret. So nobody may get
 * in.
 */
final class SaslTarget implements Target {
  private final Credential credential = Credential.of(Scram.SHA_256, UUID.randomUUID().toString());
  private final Bearer bearer;

  SaslTarget(Path folder) throws IOException, JOSEException {
    Path keys =
        Files.writeString(
            Files.createDirectories(folder).resolve("keys.json"),
            new JWKSet(new ECKeyGenerator(Curve.P_256).keyID("k").generate()).toString());
    bearer =
        new Bearer(
            new BrokerSettings(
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
        Target.input(0, "ann\0ann\0guess".getBytes(UTF_8)),
        Target.input(
            1,
            "n,a=a=2Cn,n=a=2Cn,r=abc,x=y\nc=biws,r=$nonce,p=AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="
                .getBytes(UTF_8)),
        Target.input(2, "n,a=ann,\1auth=Bearer e30.e30.AA\1\1".getBytes(UTF_8)),
        Target.input(
            3,
            "{\"alg\":\"ES256\",\"kid\":\"k\"}\n{\"sub\":\"ann\",\"exp\":9999999999}\nsignature"
                .getBytes(UTF_8)),
        Target.input(
            3, "{\"alg\":\"none\"}\n{\"sub\":\"ann\",\"exp\":9999999999}\n".getBytes(UTF_8)));
  }

  @Override
  public void take(byte[] input) {
    List<String> lines = List.of(new String(input, 1, input.length - 1, UTF_8).split("\n", -1));
    try {
      switch (input[0] & 3) {
        case 0 -> converse(new Plain((user, password) -> false), lines);
        case 1 -> converse(new ScramExaminer(user -> credential), lines);
        case 2 -> converse(bearer, lines);
        default ->
            converse(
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
    } catch (LoginRefused refused) {
      assertThat(refused).message().as("what is logged").doesNotContain("\n", "\r");
    }
  }

  private static void converse(Examiner examiner, List<String> messages) throws LoginRefused {
    String nonce = "";
    for (String message : messages) {
      Examiner.Turn turn = examiner.answer(message.replace("$nonce", nonce));
      assertThat(turn.user()).isNull();
      nonce = turn.reply().substring("r=".length(), turn.reply().indexOf(','));
    }
  }
}
