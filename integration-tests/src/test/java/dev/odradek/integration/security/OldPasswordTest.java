package dev.odradek.integration.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.clients.admin.ScramMechanism.SCRAM_SHA_256;
import static org.apache.kafka.clients.admin.ScramMechanism.SCRAM_SHA_512;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.WireClient;
import dev.odradek.integration.HttpApiClient;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.SaslAuthenticateRequest;
import dev.odradek.protocol.message.SaslAuthenticateResponse;
import dev.odradek.protocol.message.SaslHandshakeRequest;
import dev.odradek.protocol.message.SaslHandshakeResponse;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialAlteration;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that a password stops working once it is changed, deleted or removed from the config. */
class OldPasswordTest extends SecuredTestBase {
  OldPasswordTest() {
    config.remove("listener.name.sasl_plaintext.plain.sasl.jaas.config");
    config.put("sasl.enabled.mechanisms", "SCRAM-SHA-512,PLAIN");
    config.put("sasl.scram.users", "admin:admin-secret,bob:old");
    config.put("http.listener", "localhost:0");
  }

  private void alter(UserScramCredentialAlteration... changes) throws Exception {
    admin().alterUserScramCredentials(List.of(changes)).all().get();
  }

  private static UserScramCredentialUpsertion bobs(ScramMechanism mechanism, String password) {
    return new UserScramCredentialUpsertion(
        "bob", new ScramCredentialInfo(mechanism, 4096), password);
  }

  private boolean entersByPlain(String password) {
    WireClient wire = unauthenticated();
    wire.send(new SaslHandshakeRequest().mechanism("PLAIN")).receive(SaslHandshakeResponse.class);
    return wire.send(
                new SaslAuthenticateRequest().authBytes(("\0bob\0" + password).getBytes(UTF_8)))
            .receive(SaslAuthenticateResponse.class)
            .errorCode()
        == ErrorCode.NONE;
  }

  /**
   * Asserts which passwords work. HTTP tries every mechanism of the listener, so it covers SCRAM
   * too.
   */
  private void assertBobEntersOnlyWith(String... passwords) {
    var web = new HttpApiClient(broker().consoleUri().orElseThrow());
    assertThat(Stream.of("old", "new").filter(this::entersByPlain))
        .as("by PLAIN")
        .containsExactly(passwords);
    assertThat(
            Stream.of("old", "new")
                .filter(each -> web.as("bob", each).send("GET", "/", "").statusCode() == 200))
        .as("over HTTP")
        .containsExactly(passwords);
  }

  private void restart() throws Exception {
    closeAll();
    stop();
    broker();
  }

  @ParameterizedTest
  @ValueSource(strings = {"SCRAM-SHA-512,PLAIN", "SCRAM-SHA-256,SCRAM-SHA-512,PLAIN"})
  void changingOneCredentialEndsTheConfiguredPasswordForGood(String mechanisms) throws Exception {
    config.put("sasl.enabled.mechanisms", mechanisms);

    alter(bobs(SCRAM_SHA_512, "new"));

    assertBobEntersOnlyWith("new");
    restart();
    assertBobEntersOnlyWith("new");
  }

  @Test
  void deletingTheCredentialEndsTheConfiguredPasswordForGood() throws Exception {
    alter(new UserScramCredentialDeletion("bob", SCRAM_SHA_512));

    assertBobEntersOnlyWith();
    restart();
    assertBobEntersOnlyWith();
  }

  @Test
  void storingTheGivenPasswordAgainOrDeletingAnUnusedCredentialLocksNobodyOut() throws Exception {
    alter(bobs(SCRAM_SHA_256, "old"));
    alter(new UserScramCredentialDeletion("bob", SCRAM_SHA_256));

    assertBobEntersOnlyWith("old");
  }

  @Test
  void plainGoesByTheCredentialOfTheListenersMechanism() throws Exception {
    config.put("sasl.scram.users", "admin:admin-secret");

    alter(bobs(SCRAM_SHA_256, "old"), bobs(SCRAM_SHA_512, "new"));
    assertBobEntersOnlyWith("new");

    alter(new UserScramCredentialDeletion("bob", SCRAM_SHA_512));
    assertBobEntersOnlyWith();
  }

  @Test
  void aUserWhoIsNoLongerGivenCannotLogInUntilGivenAgain() throws Exception {
    broker();
    String both = config.put("sasl.scram.users", "admin:admin-secret");

    restart();

    assertBobEntersOnlyWith();
    assertThat(log.awaitOne("no longer given")).contains("bob");
    config.put("sasl.scram.users", both);
    restart();
    assertBobEntersOnlyWith("old");
  }
}
