package dev.odradek.metadata.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.metadata.store.ZNodeOp.Create;
import dev.odradek.metadata.store.ZNodeOp.Update;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalMetadataTreeTest extends MetadataStoreContract {
  private final FaultyDisk disk = new FaultyDisk();
  @TempDir Path directory;
  private LocalMetadataTree tree;

  @BeforeEach
  void open() throws IOException {
    tree = new LocalMetadataTree(disk, directory);
  }

  @AfterEach
  void close() throws IOException {
    tree.close();
  }

  @Override
  MetadataStore newSession() {
    return tree.newSession();
  }

  private MetadataStore reopen() throws IOException {
    close();
    open();
    return newSession();
  }

  @Test
  void aPowerCutKeepsEveryWriteButNoEphemeralZNode() throws IOException {
    write(
        newSession(),
        new Create("/kept", "a"),
        new Update("/kept", "你好", 0),
        new Create("/alive", "", true));

    disk.losePower();

    assertThat(reopen().read(List.of("/kept", "/alive")))
        .isEqualTo(Map.of("/kept", new ZNode("你好", 1)));
  }

  @Test
  void aWriteThatIsTornAtAnyByteIsDroppedWhole() throws IOException {
    Path journal = directory.resolve("journal");
    write(newSession(), new Create("/a", ""));
    int intactBytes = (int) Files.size(journal);
    write(newSession(), new Create("/b", ""), new Create("/c", ""));
    byte[] whole = Files.readAllBytes(journal);

    for (int size = intactBytes; size < whole.length; size++) {
      Files.write(journal, Arrays.copyOf(whole, size));
      write(reopen(), new Create("/d", ""));
      assertThat(reopen().read(List.of("/a", "/b", "/c", "/d"))).containsOnlyKeys("/a", "/d");
    }
  }

  @Test
  void damageBeforeTheLastWriteStopsTheStart() throws IOException {
    Path journal = directory.resolve("journal");
    write(newSession(), new Create("/a", "right"));
    write(newSession(), new Create("/b", ""));

    Files.writeString(journal, Files.readString(journal).replace("right", "wrong"));

    assertThatThrownBy(this::reopen)
        .isInstanceOf(StartupException.class)
        .hasMessageContaining("damaged at byte 0");
  }

  @Test
  void aWriteToAFullDiskLeavesNoTrace() throws IOException {
    MetadataStore store = newSession();
    disk.setFull(true);
    assertThatThrownBy(() -> write(store, new Create("/lost", "")))
        .isInstanceOf(MetadataStoreException.class);
    disk.setFull(false);

    write(store, new Create("/kept", ""));

    assertThat(store.read("/lost")).isNull();
    assertThat(reopen().read(List.of("/lost", "/kept"))).containsOnlyKeys("/kept");
  }

  @Test
  void theJournalDoesNotGrowWithHistory() throws IOException {
    MetadataStore store = newSession();
    write(store, new Create("/a", ""));

    IntStream.range(0, 60)
        .forEach(version -> write(store, new Update("/a", "x".repeat(100_000), version)));

    assertThat(Files.size(directory.resolve("journal"))).isLessThan(2 << 20);
    assertThat(reopen().read("/a").version()).isEqualTo(60);
  }
}
