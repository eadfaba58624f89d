package dev.odradek.assurance.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.ChildProcess;
import dev.odradek.integration.VoterConfigs;
import dev.odradek.metadata.zookeeper.EnsembleServer;
import dev.odradek.platform.LocalDisk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests that a ZooKeeper ensemble loses no change when one server comes back with an empty data
 * directory.
 */
class ReplacedZooKeeperTest extends BrokerTestBase {
  private interface Launcher {
    ChildProcess launch(Path config) throws IOException;
  }

  @TempDir Path dir;
  private final Map<Integer, ChildProcess> servers = new HashMap<>();
  private List<Integer> ports;

  @Override
  protected String address() {
    return "localhost:" + ports.get(1);
  }

  @BeforeEach
  void choosePorts() {
    ports = VoterConfigs.of(3, dir).ports();
  }

  private Path dataOf(int id) throws IOException {
    return Files.createDirectories(dir.resolve("server-" + id));
  }

  private void start(Launcher launcher, String common, int... ids) throws IOException {
    for (int id : ids) {
      var config = new StringBuilder(common);
      config.append("dataDir=%s\nclientPort=%d\n".formatted(dataOf(id), ports.get(id - 1)));
      config.append("clientPortAddress=127.0.0.1\n");
      for (int index = 0; index < 3; index++) {
        int port = ports.get(index);
        config.append("server.%d=127.0.0.1:%d:%d\n".formatted(index + 1, port + 1000, port + 2000));
      }
      Files.writeString(dataOf(id).resolve("myid"), String.valueOf(id));
      Path file = Files.writeString(dir.resolve(id + ".properties"), config);
      servers.put(id, closeLater(launcher.launch(file)));
    }
  }

  private void kill(int... ids) {
    for (int id : ids) {
      servers.get(id).process().destroyForcibly().onExit().join();
    }
  }

  /** Returns the output of {@code srvr}, or an empty string while the server is not listening. */
  private String stateOf(int id) {
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), ports.get(id - 1))) {
      socket.getOutputStream().write("srvr".getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    } catch (IOException e) {
      return "";
    }
  }

  private void awaitState(String state, int... ids) {
    for (int id : ids) {
      eventually().until(() -> stateOf(id).contains(state));
    }
  }

  private String shell(String line) {
    return ChildProcess.run(
        ChildProcess.command(dir, "zookeeper-shell.sh " + address() + " " + line));
  }

  private void assertNoChangeIsLost(Launcher launcher, String common) throws IOException {
    start(launcher, common, 1, 2, 3);
    awaitState("Mode: ", 1, 2, 3);
    kill(3);
    eventually().until(() -> (stateOf(1) + stateOf(2)).contains("Mode: leader"));
    awaitState("Mode: ", 1, 2);
    shell("create /committed");
    kill(1, 2);
    new LocalDisk().deleteTree(dataOf(2));

    start(launcher, common, 2, 3);

    awaitState("ZooKeeper", 2, 3);
    eventually()
        .during(Duration.ofSeconds(2))
        .atMost(Duration.ofSeconds(10))
        .until(() -> !stateOf(3).contains("Mode: "));
    start(launcher, common, 1);
    awaitState("Mode: ", 2);
    assertThat(shell("ls /")).contains("committed");
  }

  @Test
  void theSampleInTheDocsLosesNoChange() throws IOException {
    String sample =
        Files.readString(ChildProcess.ROOT.resolve("docs/cluster.md"))
            .replaceFirst("(?s).*\nclientPort=2181\n(.*?)server\\.1=.*", "$1");
    for (int id = 1; id <= 3; id++) {
      Files.createFile(dataOf(id).resolve("initialize"));
    }

    assertNoChangeIsLost(
        file -> new ChildProcess(ChildProcess.command(dir, "zookeeper-server-start.sh", file)),
        sample);
  }

  @Test
  void theServerOfTheImageLosesNoChange() throws IOException {
    String jar = ChildProcess.ROOT.resolve("server/cli/target/odradek-server.jar").toString();

    assertNoChangeIsLost(
        file -> ChildProcess.java(jar, EnsembleServer.class.getName(), file.toString()),
        "tickTime=2000\ninitLimit=10\nsyncLimit=5\nadmin.enableServer=false\n");
  }
}
