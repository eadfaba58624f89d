package dev.odradek.metadata.admin;

import static dev.odradek.metadata.security.ScramMechanism.SHA_256;
import static dev.odradek.metadata.security.ScramMechanism.SHA_512;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.layout.ClientEntityZNodes;
import dev.odradek.metadata.layout.ConfigZNodes;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.security.ClientEntity;
import dev.odradek.metadata.security.ScramCredential;
import dev.odradek.metadata.security.ScramMechanism;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.LocalDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BootstrapScramUsersTest {
  private static final String BOB = ClientEntityZNodes.path(ClientEntity.ofUser("bob"));
  private static final Map<String, String> OLD =
      Map.of(
          SHA_256.mechanismName(), ScramCredential.of(SHA_256, "old").serialize(),
          SHA_512.mechanismName(), ScramCredential.of(SHA_512, "old").serialize());
  private static final String NEW = ScramCredential.of(SHA_512, "new").serialize();

  private LocalMetadataTree tree;
  private MetadataStore store;

  @BeforeEach
  void open(@TempDir Path directory) throws IOException {
    tree = new LocalMetadataTree(new LocalDisk(), directory);
    store = tree.newSession();
  }

  @AfterEach
  void close() throws IOException {
    tree.close();
  }

  /** Starts a broker that configures each of the users with the password "old". */
  private void start(int broker, boolean isAlone, String... users) {
    Map<String, String> passwords = new HashMap<>();
    Stream.of(users).forEach(user -> passwords.put(user, "old"));
    new BootstrapScramUsers(store)
        .reconcile(new BootstrapPasswords(passwords, Set.of(SHA_512)), broker, isAlone);
    new ConditionalZNodeUpdate(store, ZNodePaths.broker(broker)).apply(znode -> "registered");
  }

  private void stop(int broker) {
    new ConditionalZNodeUpdate(store, ZNodePaths.broker(broker)).apply(znode -> null);
  }

  private void edit(String path, ClientEntityAdmin.ConfigUpdate update) {
    assertThat(ClientEntityAdmin.update(store, path, update)).isEmpty();
  }

  /** Returns the passwords that match any of bob's credentials. */
  private String passwords() {
    Map<String, String> config = ConfigZNodes.parseLeniently(store.read(BOB));
    return String.join(
        " ",
        Stream.of("old", "new")
            .filter(
                password ->
                    Stream.of(ScramMechanism.values())
                        .flatMap(scram -> ScramCredential.fromConfig(config, scram).stream())
                        .anyMatch(credential -> credential.matchesPassword(password)))
            .toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # Bob's SHA-512 | alone | given now | what logs in
          changed         | true  | bob       | new
          changed         | false | bob       | new
          changed         | true  | ''        | new
          changed         | false | ann       | new
          deleted         | true  | bob       | ''
          deleted         | false | ''        | ''
          untouched       | true  | bob       | old
          untouched       | true  | ann       | ''
          untouched       | true  | ''        | old
          untouched       | false | ann       | old
          """)
  void aUserOfAnUnknownBrokerLosesOnlyThePasswordsThatWereRevoked(
      String change, boolean isAlone, String configured, String passwords) {
    for (String path : List.of(BOB, ClientEntityZNodes.bootstrapUser("bob"))) {
      edit(path, znode -> znode.putAll(OLD));
    }
    if (change.equals("changed")) {
      edit(BOB, config -> config.put(SHA_512.mechanismName(), NEW));
    } else if (change.equals("deleted")) {
      edit(BOB, config -> config.remove(SHA_512.mechanismName()));
    }

    start(1, isAlone, configured.isEmpty() ? new String[0] : new String[] {configured});

    assertThat(passwords()).isEqualTo(passwords);
  }

  @Test
  void aUserIsDeletedWhenNoBrokerConfiguresItAndKeepsItsQuota() {
    start(1, false, "bob");
    start(2, false, "bob");
    edit(BOB, config -> config.put("producer_byte_rate", "1"));

    start(3, false);
    start(1, false);
    assertThat(passwords()).isEqualTo("old");
    start(2, false);

    assertThat(ConfigZNodes.parseLeniently(store.read(BOB))).containsOnlyKeys("producer_byte_rate");
  }

  @Test
  void aBrokerThatIsDownKeepsNoUserButStoresItAgainOnRestart() {
    start(1, false, "bob");
    start(2, false, "bob");
    stop(2);

    start(1, false);
    assertThat(passwords()).isEmpty();

    start(2, false, "bob");
    assertThat(passwords()).isEqualTo("old");
  }

  @Test
  void aRestartDoesNotRestoreAPasswordThatAnOperatorReplaced() {
    start(1, false, "bob");
    start(2, false, "bob");
    stop(2);
    edit(BOB, Map::clear);
    edit(BOB, config -> config.put(SHA_512.mechanismName(), NEW));

    start(1, false);
    start(2, false, "bob");

    assertThat(passwords()).isEqualTo("new");
  }

  @Test
  void credentialsFromFormattingALogDirStayAndAreIndependent() {
    OLD.forEach(
        (mechanism, each) ->
            new BootstrapScramUsers(store).storeFormattedCredential("bob", mechanism, each));
    edit(BOB, config -> config.put(SHA_512.mechanismName(), NEW));

    start(1, true, "ann");

    assertThat(passwords()).isEqualTo("old new");
  }
}
