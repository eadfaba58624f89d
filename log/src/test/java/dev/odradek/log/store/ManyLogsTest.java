package dev.odradek.log.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.log.LogConfig;
import dev.odradek.log.LogResources;
import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.file.OpenFileCache;
import dev.odradek.log.segment.LogSlice;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.VerificationGuard;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyLogsTest {
  private static final LogConfig CONFIG =
      new LogConfig(1 << 20, Long.MAX_VALUE, 0, 1 << 20, 4096, Long.MAX_VALUE, Long.MAX_VALUE);

  private final ManualClock clock = new ManualClock();
  @TempDir Path root;

  private LogManager open(OpenFileCache files) throws IOException {
    return new LogManager(
        new LogResources(files, clock, Runnable::run),
        List.of(new LogDir(files.disk(), root, false)));
  }

  private static TopicIdPartition name(String topic, int partition) {
    return new TopicIdPartition(
        new TopicPartition(topic, partition), new Uuid(1, topic.hashCode()));
  }

  private static PartitionLog write(LogManager logManager, TopicIdPartition name)
      throws IOException {
    PartitionLog log = logManager.getOrCreate(name, logManager.logDirSelector());
    BatchView batch = new BatchBuilder(Compression.NONE).add(0, null, new byte[1]).build();
    log.append(batch, VerificationGuard.UNVERIFIED, 0, CONFIG);
    return log;
  }

  @Test
  void aCleanShutdownFlushesSeveralLogsAtOnce() throws IOException {
    var disk = new FaultyDisk();
    LogManager logManager = open(new OpenFileCache(disk, 100));
    for (int i = 0; i < 16; i++) {
      write(logManager, name("orders", i));
    }
    Set<Thread> flushing = ConcurrentHashMap.newKeySet();
    var twoAtOnce = new CompletableFuture<Boolean>().orTimeout(20, TimeUnit.SECONDS);
    disk.onFsync(
        () -> {
          if (flushing.add(Thread.currentThread()) && flushing.size() > 1) {
            twoAtOnce.complete(true);
          }
          twoAtOnce.join();
        });

    logManager.close(OptionalLong.of(7));

    LogManager again = open(new OpenFileCache(disk, 100));
    assertThat(again.cleanShutdownEpoch()).hasValue(7);
    again.closeWithoutFlush();
  }

  @Test
  void topicsThatDifferOnlyInCaseAreKeptApartOnADiskThatIgnoresIt() throws IOException {
    var disk =
        new LocalDisk() {
          @Override
          public boolean exists(Path path) {
            return namesake(path).isPresent() || super.exists(path);
          }

          @Override
          public boolean isDirectory(Path path) {
            return super.isDirectory(namesake(path).orElse(path));
          }

          @Override
          public List<Path> list(Path directory) throws IOException {
            return super.list(namesake(directory).orElse(directory));
          }

          private Optional<Path> namesake(Path path) {
            return Stream.of(root.toFile().listFiles())
                .map(File::toPath)
                .filter(each -> each.toString().equalsIgnoreCase(path.toString()))
                .findAny();
          }
        };
    List<TopicIdPartition> names = List.of(name("Orders", 0), name("orders", 0), name("ORDERS", 0));
    LogManager logManager = open(new OpenFileCache(disk, 100));
    for (TopicIdPartition name : names) {
      write(logManager, name);
    }
    logManager.delete(names.get(0));
    logManager.close(OptionalLong.of(7));

    LogManager again = open(new OpenFileCache(disk, 100));
    assertThat(again.stored()).containsExactlyInAnyOrderElementsOf(names.subList(1, 3));
    assertThat(write(again, names.get(1)).view().logEndOffset()).isEqualTo(2);
    again.closeWithoutFlush();
  }

  @Test
  void readsThatWaitToBeSentKeepOnlySoManyFilesOpen() throws IOException {
    var disk = new FaultyDisk();
    LogManager logManager = open(OpenFileCache.within(disk, 8));
    List<PartitionLog> logs = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      logs.add(write(logManager, name("orders", i)));
    }
    LogView last = logs.remove(19).view();

    List<LogSlice> unsent = new ArrayList<>();
    for (PartitionLog log : logs) {
      unsent.add(log.view().read(0, 1, 1000, false));
    }
    assertThat(disk.openFiles()).isEqualTo(8);
    unsent.add(last.read(0, 1, 1000, true));
    assertThat(unsent.get(19).records().sizeBytes()).as("a response's first").isPositive();

    unsent.forEach(slice -> slice.records().release());
    LogSlice later = last.read(0, 1, 1000, false);
    assertThat(later.records().sizeBytes()).isPositive();
    later.records().release();
    logManager.closeWithoutFlush();
  }
}
