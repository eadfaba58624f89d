package dev.odradek.integration.released;

import dev.odradek.compat.ChildProcess;
import dev.odradek.integration.VoterConfigs;
import dev.odradek.platform.LocalDisk;
import dev.odradek.server.broker.ServerProcess;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A broker's log directories after a clean stop, with the {@link BrokerInventory} that was taken
 * before the stop.
 */
public record StoredDataFixture(Path dir) {
  public static final Path RELEASED =
      ChildProcess.ROOT.resolve("integration-tests/src/test/released");

  /** Returns the released fixtures of these kinds, in every format. */
  static List<Path> released(String... kinds) throws IOException {
    String pattern = "format-\\d+-(" + String.join("|", kinds) + ")\\.zip";
    return new LocalDisk()
        .list(RELEASED).stream()
            .filter(file -> file.getFileName().toString().matches(pattern))
            .toList();
  }

  public static StoredDataFixture unpack(Path zip, Path dir) throws IOException {
    try (FileSystem packed = FileSystems.newFileSystem(zip)) {
      copy(packed.getPath("/"), dir);
    }
    return new StoredDataFixture(dir);
  }

  void packInto(Path zip) throws IOException {
    Files.deleteIfExists(zip);
    try (FileSystem packed = FileSystems.newFileSystem(zip, Map.of("create", "true"))) {
      copy(dir, packed.getPath("/"));
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    for (Path file : new StoredDataFixture(from).files()) {
      Path target = to.resolve(from.relativize(file).toString());
      Files.createDirectories(target.getParent());
      Files.copy(file, target);
    }
  }

  public List<Path> files() throws IOException {
    try (Stream<Path> all = Files.walk(dir)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }

  Map<Path, Integer> hashes() throws IOException {
    Map<Path, Integer> hashes = new TreeMap<>();
    for (Path file : files()) {
      hashes.put(file, Arrays.hashCode(Files.readAllBytes(file)));
    }
    return hashes;
  }

  void raiseFormatOf(String logDir) throws IOException {
    Path identity = dir.resolve(logDir).resolve("meta.properties");
    Files.writeString(
        identity, Files.readString(identity).replace("odradek.format=1", "odradek.format=999"));
  }

  Path inventory() {
    return dir.resolve("inventory.txt");
  }

  /**
   * Starts a broker on the data. With a voter its metadata is in a ZooKeeper tree, and without one
   * in its journal.
   */
  ServerProcess start(boolean hasVoter) {
    Map<String, String> config = new HashMap<>(SampleDataWriter.CONFIG);
    config.put("listeners", "PLAINTEXT://localhost:0");
    if (hasVoter) {
      config.putAll(VoterConfigs.of(1, dir).node(1, "broker,controller"));
      config.put("controller.quorum.shared", "true");
      config.put("controller.quorum.secret", "needed-with-acls");
    }
    config.put("log.dirs", dir.resolve("first") + "," + dir.resolve("second"));
    return ServerProcess.start(config, 1);
  }
}
