package dev.odradek.compat.promises;

import dev.odradek.compat.Script;
import dev.odradek.compat.Voters;
import dev.odradek.platform.LocalDisk;
import dev.odradek.server.Station;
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

/** A broker's folders after a clean stop, with the inventory that was taken before it. */
public record Fixture(Path folder) {
  public static final Path RELEASED = Script.ROOT.resolve("compat-tests/src/test/released");

  /** Those of every format, whose names end in one of the kinds. */
  static List<Path> released(String... kinds) throws IOException {
    String pattern = "format-\\d+-(" + String.join("|", kinds) + ")\\.zip";
    return new LocalDisk()
        .list(RELEASED).stream()
            .filter(file -> file.getFileName().toString().matches(pattern))
            .toList();
  }

  public static Fixture unpack(Path zip, Path folder) throws IOException {
    try (FileSystem packed = FileSystems.newFileSystem(zip)) {
      copy(packed.getPath("/"), folder);
    }
    return new Fixture(folder);
  }

  void packInto(Path zip) throws IOException {
    Files.deleteIfExists(zip);
    try (FileSystem packed = FileSystems.newFileSystem(zip, Map.of("create", "true"))) {
      copy(folder, packed.getPath("/"));
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    for (Path file : new Fixture(from).files()) {
      Path target = to.resolve(from.relativize(file).toString());
      Files.createDirectories(target.getParent());
      Files.copy(file, target);
    }
  }

  public List<Path> files() throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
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

  void raiseFormatOf(String dataFolder) throws IOException {
    Path identity = folder.resolve(dataFolder).resolve("meta.properties");
    Files.writeString(
        identity, Files.readString(identity).replace("odradek.format=1", "odradek.format=999"));
  }

  Path inventory() {
    return folder.resolve("inventory.txt");
  }

  /**
   * A broker with a voter keeps its metadata in a ZooKeeper tree, and one without in its journal.
   */
  Station start(boolean hasVoter) {
    Map<String, String> settings = new HashMap<>(Furnishing.SETTINGS);
    settings.put("listeners", "PLAINTEXT://localhost:0");
    if (hasVoter) {
      settings.putAll(Voters.of(1, folder).node(1, "broker,controller"));
      settings.put("controller.quorum.shared", "true");
      settings.put("controller.quorum.secret", "needed-with-acls");
    }
    settings.put("log.dirs", folder.resolve("first") + "," + folder.resolve("second"));
    return Station.start(settings, 1);
  }
}
