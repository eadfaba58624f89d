package dev.odradek.log.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.log.LogConfig;
import dev.odradek.log.LogResources;
import dev.odradek.log.file.OpenFileCache;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.VerificationGuard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogManagerTest {
  private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
  private static final Uuid ID = new Uuid(1, 1);

  private static final TopicIdPartition NAME = new TopicIdPartition(ORDERS, ID);

  private final FaultyDisk disk = new FaultyDisk();
  @TempDir Path root;

  private LogManager open() throws IOException {
    return new LogManager(
        new LogResources(new OpenFileCache(disk, 10), new ManualClock(), Runnable::run),
        List.of(new LogDir(disk, root, false)));
  }

  private LogManager openWithOneRecord() throws IOException {
    LogManager logManager = open();
    BatchView batch = new BatchBuilder(Compression.NONE).add(0, null, new byte[1]).build();
    logManager
        .getOrCreate(NAME, logManager.logDirSelector())
        .append(
            batch,
            VerificationGuard.UNVERIFIED,
            0,
            new LogConfig(1000, 1000, 0, 1000, 1000, Long.MAX_VALUE, Long.MAX_VALUE));
    return logManager;
  }

  @Test
  void aCleanShutdownIsRecognizedOnceAndOnlyIfEveryLogEndsWhereItDid() throws IOException {
    openWithOneRecord().close(OptionalLong.of(4));
    assertThat(open().cleanShutdownEpoch()).hasValue(4);
    assertThat(open().cleanShutdownEpoch()).isEmpty();

    open().close(OptionalLong.of(5));
    Files.write(root.resolve("orders-0/00000000000000000000.log"), new byte[0]);
    assertThat(open().cleanShutdownEpoch()).isEmpty();
  }

  @Test
  void aDirectoryWhoseTopicIdNeverReachedTheDiskIsSetAsideAndNotServed() throws IOException {
    openWithOneRecord().find(NAME).closeWithoutFlush();
    Files.write(root.resolve("orders-0/partition.metadata"), new byte[0]);

    assertThat(open().stored()).isEmpty();
    assertThat(root.resolve("set-aside")).isDirectoryRecursivelyContaining("glob:**.log");
  }

  @Test
  void directoriesThatOnlyLookLikePartitionsAreLeftAlone() throws IOException {
    Files.createFile(Files.createDirectory(root.resolve("photos-2023")).resolve("a.jpg"));
    Files.createDirectory(root.resolve("empty-1"));

    assertThat(open().stored()).isEmpty();
    assertThat(root.resolve("photos-2023/a.jpg")).exists();
    assertThat(root.resolve("empty-1")).exists();
  }

  @Test
  void anInterruptedDeletionIsFinishedAtTheNextStart() throws IOException {
    LogManager logManager = openWithOneRecord();
    disk.crashAfter(1);
    logManager.delete(NAME);
    disk.crashAfter(Long.MAX_VALUE);

    assertThat(open().stored()).isEmpty();
    assertThat(root).isEmptyDirectory();
  }

  @Test
  void aDirectoryOfAnotherTopicIdIsNeverServedOrOverwritten() throws IOException {
    LogManager logManager = openWithOneRecord();

    assertThatThrownBy(
            () ->
                logManager.getOrCreate(
                    new TopicIdPartition(ORDERS, new Uuid(2, 2)), logManager.logDirSelector()))
        .isInstanceOf(IOException.class);
    assertThat(logManager.getOrCreate(NAME, logManager.logDirSelector()).view().logEndOffset())
        .isEqualTo(1);
    logManager.close(OptionalLong.empty());
  }

  @ParameterizedTest
  @CsvSource({
    "version=1;node.id=1, set up by Apache Kafka",
    "odradek.format=2, later release",
    "odradek.format=1;node.id=7, Set node.id=7",
    "odradek.format=1;node.id=1, directory.id is missing"
  })
  void aForeignLogDirIsRejectedAndLeftUnlocked(String lines, String message) throws IOException {
    Files.writeString(root.resolve("meta.properties"), lines.replace(";", " \r\n"));

    assertThatThrownBy(() -> LockedLogDir.open(disk, root, 1)).hasMessageContaining(message);
    Files.delete(root.resolve("meta.properties"));
    LockedLogDir.open(disk, root, 1).close();
  }
}
