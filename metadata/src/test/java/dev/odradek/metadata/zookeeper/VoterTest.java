package dev.odradek.metadata.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.store.Write;
import dev.odradek.metadata.zookeeper.QuorumLogin.Credential;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.apache.zookeeper.client.FourLetterWordMain;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Three voters in this process, numbered from 1. */
class VoterTest {
  private static final int PATIENCE_MS = 60_000;

  /** An election takes a fifth of this. */
  private static final int IN_VAIN_MS = 1000;

  @TempDir Path folder;
  private final LocalDisk disk = new LocalDisk();
  private final SystemClock clock = new SystemClock();
  private final Map<Integer, Voter> running = new HashMap<>();
  private List<Endpoint> voters =
      ThreadLocalRandom.current()
          .ints(1000, 11_000, 12_000)
          .distinct()
          .filter(port -> IntStream.of(port, port + 1000, port + 2000).allMatch(VoterTest::isFree))
          .limit(3)
          .mapToObj(port -> new Endpoint("VOTER", "127.0.0.1", port))
          .toList();
  private QuorumLogin login = QuorumLogin.NONE;

  private static boolean isFree(int port) {
    try (var probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private Path folderOf(int voter) {
    return folder.resolve("voter-" + voter);
  }

  private void start(int... numbers) throws IOException {
    for (int number : numbers) {
      var place = new Voter.Place(voters, number - 1, voters.get(number - 1), Map.of(), login);
      running.put(number, new Voter(place, disk, Files.createDirectories(folderOf(number))));
    }
  }

  private void awaitMetadata() throws IOException {
    for (Voter voter : running.values()) {
      voter.awaitMetadata(PATIENCE_MS);
    }
  }

  private void stop(int... numbers) throws IOException {
    for (int number : numbers) {
      running.remove(number).close();
    }
  }

  @AfterEach
  void stopAll() throws IOException {
    stop(running.keySet().stream().mapToInt(number -> number).toArray());
    clock.close();
  }

  /** A client that comes before the voter serves would wait a second or two to try again. */
  private ZooKeeperStore connect(int number) {
    Endpoint voter = voters.get(number - 1);
    Awaitility.await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMillis(PATIENCE_MS))
        .ignoreExceptions()
        .until(
            () ->
                FourLetterWordMain.send4LetterWord(voter.host(), voter.port(), "srvr")
                    .contains("Mode: "));
    var protection = new Protection(Map.of("zookeeper.sasl.client", "false"), false, login);
    return ZooKeeperStore.connect(
        new Ensemble(
            "controller.quorum.voters", voter.address(), "", 6000, PATIENCE_MS, protection),
        clock);
  }

  private void create(String path, int throughVoter) {
    try (ZooKeeperStore store = connect(throughVoter)) {
      assertThat(store.write(List.of(new Write.Create(path, "")))).isTrue();
    }
  }

  private List<String> nodesAt(int voter) {
    try (ZooKeeperStore store = connect(voter)) {
      return store.children("/");
    }
  }

  @Test
  void anEmptyVoterGivesNoMajorityToOneThatIsBehindAndVotesOnceItHasCaughtUp() throws IOException {
    start(1, 2, 3);
    awaitMetadata();
    stop(3);
    create("/committed", 1);
    stop(1, 2);
    disk.deleteTree(folderOf(2));

    start(2, 3);

    assertThatThrownBy(() -> running.get(2).awaitMetadata(IN_VAIN_MS))
        .hasMessageContainingAll(voters.get(0).address(), "no vote until a majority");
    start(1);
    awaitMetadata();
    stop(1);
    assertThat(nodesAt(2)).contains("committed");
  }

  @Test
  void twoEmptyVotersOfThreeFoundAClusterOnlyOnAnOperatorsWord() throws IOException {
    start(1, 2);
    assertThatThrownBy(() -> running.get(1).awaitMetadata(IN_VAIN_MS))
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll(voters.get(2).address(), "voter-1/new-cluster");

    Files.createFile(folderOf(1).resolve("new-cluster"));
    Files.createFile(folderOf(2).resolve("new-cluster"));

    awaitMetadata();
    stop(1);
    assertThat(folderOf(1).resolve("new-cluster")).doesNotExist();
  }

  @Test
  void aVoterThatWasKilledBeforeItStoredItsNewEpochStartsAgain() throws IOException {
    voters = voters.subList(0, 1);
    for (String path : List.of("/first", "/second")) {
      start(1);
      create(path, 1);
      stop(1);
    }
    Files.writeString(folderOf(1).resolve("version-2/currentEpoch"), "1");

    start(1);

    assertThat(nodesAt(1)).contains("first", "second");
  }

  @ParameterizedTest
  @CsvSource({
    "a first copy that was cut short,  0, snapshot.0 snapshot.300000007,  true",
    "an epoch that lost its snapshots, 3, acceptedEpoch,                  true",
    "a first start that was cut short,  , snapshot.0,                     true",
    "a voter that has joined,          1, snapshot.0,                     false",
    "a restored copy without an epoch,  , snapshot.0 log.100000001,       false"
  })
  void aFolderIsEmptyUnlessItHoldsAWholeCopy(
      String what, String epoch, String names, boolean isEmpty) throws IOException {
    Path data = Files.createDirectories(folder.resolve("version-2"));
    for (String name : names.split(" ", -1)) {
      Files.createFile(data.resolve(name));
    }
    if (epoch != null) {
      Files.writeString(data.resolve("currentEpoch"), epoch);
    }

    assertThat(new VoterFolder(disk, folder).prepare(3, 1)).as(what).isEqualTo(isEmpty);

    if (isEmpty) {
      assertThat(data).isDirectoryNotContaining("glob:**/snapshot.*");
      assertThat(data.resolve("currentEpoch")).hasContent("0");
    } else {
      assertThat(data.toFile().list()).contains(names.split(" "));
    }
  }

  @Test
  void aVoterThatDoesNotRequireTheLoginWorksBesideOneWithoutItAndOneThatRequiresIt()
      throws IOException {
    List<Credential> credentials = List.of(new Credential("node", "secret"));
    start(1, 2, 3);
    awaitMetadata();
    stop(1, 3);

    login = new QuorumLogin(credentials, false);
    start(3);
    create("/beside-none", 2);
    stop(2);
    login = new QuorumLogin(credentials, true);
    start(1);

    assertThat(nodesAt(1)).contains("beside-none");
    login = QuorumLogin.NONE;
    assertThatThrownBy(() -> nodesAt(1)).hasMessageContaining("does not let this node in");
  }

  @Test
  void aVoterWithAnotherPasswordGetsNoMetadata() throws IOException {
    login = new QuorumLogin(List.of(new Credential("node", "secret")), true);
    start(1, 2, 3);
    awaitMetadata();
    stop(1);
    disk.deleteTree(folderOf(1));

    login = new QuorumLogin(List.of(new Credential("node", "guess")), true);
    start(1);

    assertThatThrownBy(() -> running.get(1).awaitMetadata(IN_VAIN_MS))
        .hasMessageContainingAll(voters.get(1).address(), voters.get(2).address(), "login");
  }
}
