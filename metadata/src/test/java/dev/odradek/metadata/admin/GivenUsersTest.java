package dev.odradek.metadata.admin;

import static dev.odradek.metadata.access.Scram.SHA_256;
import static dev.odradek.metadata.access.Scram.SHA_512;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.access.ClientEntity;
import dev.odradek.metadata.access.Credential;
import dev.odradek.metadata.access.Scram;
import dev.odradek.metadata.layout.ClientNodes;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.layout.SettingsNodes;
import dev.odradek.metadata.store.LocalTree;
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

class GivenUsersTest {
  private static final String BOB = ClientNodes.path(ClientEntity.ofUser("bob"));
  private static final Map<String, String> OLD =
      Map.of(
          SHA_256.title(), Credential.of(SHA_256, "old").print(),
          SHA_512.title(), Credential.of(SHA_512, "old").print());
  private static final String NEW = Credential.of(SHA_512, "new").print();

  private LocalTree tree;
  private MetadataStore store;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    tree = new LocalTree(new LocalDisk(), folder);
    store = tree.newSession();
  }

  @AfterEach
  void close() throws IOException {
    tree.close();
  }

  /** Each of the users has the password "old". */
  private void start(int broker, boolean isAlone, String... users) {
    Map<String, String> passwords = new HashMap<>();
    Stream.of(users).forEach(user -> passwords.put(user, "old"));
    new GivenUsers(store).update(new GivenPasswords(passwords, Set.of(SHA_512)), broker, isAlone);
    new NodeEdit(store, NodePaths.broker(broker)).apply(node -> "registered");
  }

  private void stop(int broker) {
    new NodeEdit(store, NodePaths.broker(broker)).apply(node -> null);
  }

  private void edit(String path, ClientAdmin.Revision revision) {
    assertThat(ClientAdmin.revise(store, path, revision)).isEmpty();
  }

  /** The passwords that fit any of bob's credentials. */
  private String passwords() {
    Map<String, String> settings = SettingsNodes.parseLeniently(store.read(BOB));
    return String.join(
        " ",
        Stream.of("old", "new")
            .filter(
                password ->
                    Stream.of(Scram.values())
                        .flatMap(scram -> Credential.among(settings, scram).stream())
                        .anyMatch(credential -> credential.fits(password)))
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
  void aStoreThatDoesNotSayWhoGaveAUserLosesOnlyThePasswordsThatWereTakenBack(
      String fate, boolean isAlone, String given, String passwords) {
    for (String path : List.of(BOB, ClientNodes.givenUser("bob"))) {
      edit(path, node -> node.putAll(OLD));
    }
    if (fate.equals("changed")) {
      edit(BOB, settings -> settings.put(SHA_512.title(), NEW));
    } else if (fate.equals("deleted")) {
      edit(BOB, settings -> settings.remove(SHA_512.title()));
    }

    start(1, isAlone, given.isEmpty() ? new String[0] : new String[] {given});

    assertThat(passwords()).isEqualTo(passwords);
  }

  @Test
  void aUserGoesWithTheLastBrokerThatGaveItAndKeepsItsQuota() {
    start(1, false, "bob");
    start(2, false, "bob");
    edit(BOB, settings -> settings.put("producer_byte_rate", "1"));

    start(3, false);
    start(1, false);
    assertThat(passwords()).isEqualTo("old");
    start(2, false);

    assertThat(SettingsNodes.parseLeniently(store.read(BOB)))
        .containsOnlyKeys("producer_byte_rate");
  }

  @Test
  void aBrokerThatIsAwayKeepsNoUserAliveButBringsItsOwnBack() {
    start(1, false, "bob");
    start(2, false, "bob");
    stop(2);

    start(1, false);
    assertThat(passwords()).isEmpty();

    start(2, false, "bob");
    assertThat(passwords()).isEqualTo("old");
  }

  @Test
  void butNotAPasswordThatAnOperatorHasReplaced() {
    start(1, false, "bob");
    start(2, false, "bob");
    stop(2);
    edit(BOB, Map::clear);
    edit(BOB, settings -> settings.put(SHA_512.title(), NEW));

    start(1, false);
    start(2, false, "bob");

    assertThat(passwords()).isEqualTo("new");
  }

  @Test
  void theCredentialsThatAFolderWasFormattedWithStayAndAreIndependent() {
    OLD.forEach((mechanism, each) -> new GivenUsers(store).storeOnce("bob", mechanism, each));
    edit(BOB, settings -> settings.put(SHA_512.title(), NEW));

    start(1, true, "ann");

    assertThat(passwords()).isEqualTo("old new");
  }
}
