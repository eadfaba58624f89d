package dev.odradek.log.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.log.LogContext;
import dev.odradek.log.LogSettings;
import dev.odradek.log.file.OpenFiles;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.Clearance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogStoreTest {
  private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
  private static final Uuid ID = new Uuid(1, 1);

  private static final LogName NAME = new LogName(ORDERS, ID);

  private final FaultyDisk disk = new FaultyDisk();
  @TempDir Path root;

  private LogStore open() throws IOException {
    return new LogStore(
        new LogContext(new OpenFiles(disk, 10), new ManualClock(), Runnable::run),
        List.of(new LogDir(disk, root, false)));
  }

  private LogStore openWithOneRecord() throws IOException {
    LogStore store = open();
    BatchView batch = new BatchBuilder(Compression.NONE).add(0, null, new byte[1]).build();
    store
        .open(NAME, store.dealer())
        .append(
            batch,
            Clearance.NOT_ASKED,
            0,
            new LogSettings(1000, 1000, 0, 1000, 1000, Long.MAX_VALUE, Long.MAX_VALUE));
    return store;
  }

  @Test
  void aCleanStopIsRecognizedOnceAndOnlyIfEveryLogEndsWhereItDid() throws IOException {
    openWithOneRecord().close(OptionalLong.of(4));
    assertThat(open().cleanStopEpoch()).hasValue(4);
    assertThat(open().cleanStopEpoch()).isEmpty();

    open().close(OptionalLong.of(5));
    Files.write(root.resolve("orders-0/00000000000000000000.log"), new byte[0]);
    assertThat(open().cleanStopEpoch()).isEmpty();
  }

  @Test
  void aFolderWhoseIdNeverReachedTheDiskIsSetAsideAndNotServed() throws IOException {
    openWithOneRecord().find(NAME).abandon();
    Files.write(root.resolve("orders-0/partition.metadata"), new byte[0]);

    assertThat(open().stored()).isEmpty();
    assertThat(root.resolve("set-aside")).isDirectoryRecursivelyContaining("glob:**.log");
  }

  @Test
  void foldersThatOnlyLookLikePartitionsAreLeftAlone() throws IOException {
    Files.createFile(Files.createDirectory(root.resolve("photos-2023")).resolve("a.jpg"));
    Files.createDirectory(root.resolve("empty-1"));

    assertThat(open().stored()).isEmpty();
    assertThat(root.resolve("photos-2023/a.jpg")).exists();
    assertThat(root.resolve("empty-1")).exists();
  }

  @Test
  void aDeletionThatWasCutShortIsFinishedAtTheNextStart() throws IOException {
    LogStore store = openWithOneRecord();
    disk.dieAfter(1);
    store.delete(NAME);
    disk.dieAfter(Long.MAX_VALUE);

    assertThat(open().stored()).isEmpty();
    assertThat(root).isEmptyDirectory();
  }

  @Test
  void aFolderOfAnotherTopicIdIsNeverServedOrOverwritten() throws IOException {
    LogStore store = openWithOneRecord();

    assertThatThrownBy(() -> store.open(new LogName(ORDERS, new Uuid(2, 2)), store.dealer()))
        .isInstanceOf(IOException.class);
    assertThat(store.open(NAME, store.dealer()).view().endOffset()).isEqualTo(1);
    store.close(OptionalLong.empty());
  }

  @ParameterizedTest
  @CsvSource({
    "version=1;node.id=1, set up by Apache Kafka",
    "odradek.format=2, later release",
    "odradek.format=1;node.id=7, Set node.id=7",
    "odradek.format=1;node.id=1, directory.id is missing"
  })
  void aDataFolderThatIsNotOursIsRefusedAndLeftUnlocked(String lines, String message)
      throws IOException {
    Files.writeString(root.resolve("meta.properties"), lines.replace(";", " \r\n"));

    assertThatThrownBy(() -> DataFolder.open(disk, root, 1)).hasMessageContaining(message);
    Files.delete(root.resolve("meta.properties"));
    DataFolder.open(disk, root, 1).close();
  }
}
