package dev.odradek.assurance.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * Fuzzes the metadata journal of a standalone broker. Each input line that begins with a bracket
 * gets its correct checksum.
 */
record JournalTarget(Path dir) implements FuzzTarget {
  @Override
  public List<byte[]> seeds() throws IOException {
    List<String> lines =
        Files.readAllLines(
            FuzzTarget.unpackReleasedData(dir).dir().resolve("first/metadata/journal"));
    return Stream.concat(
            Stream.of(lines.get(0) + "\n" + lines.get(1)),
            lines.stream()
                .skip(1)
                .map(line -> lines.get(0) + "\n" + line.substring(line.indexOf('['))))
        .map(text -> (text + "\n").getBytes(UTF_8))
        .toList();
  }

  @Override
  public void run(byte[] input) throws IOException {
    Files.writeString(
        Files.createDirectories(dir).resolve("journal"),
        Stream.of(new String(input, UTF_8).split("\n", -1))
            .map(line -> line.startsWith("[") ? checksum(line) + " " + line : line)
            .collect(joining("\n")));
    try (var tree = new LocalMetadataTree(new LocalDisk(), dir)) {
      ZnodeTarget.readAll(tree.newSession());
    } catch (StartupException rejected) {
      assertThat(rejected).hasMessageContaining("Nothing was changed");
    }
  }

  private static String checksum(String line) {
    var crc = new CRC32C();
    crc.update(line.getBytes(UTF_8));
    return HexFormat.of().toHexDigits((int) crc.getValue());
  }
}
