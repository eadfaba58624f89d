package dev.odradek.log.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.log.LogContext;
import dev.odradek.log.LogSettings;
import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.file.OpenFiles;
import dev.odradek.log.segment.Slice;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.Clearance;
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
  private static final LogSettings SETTINGS =
      new LogSettings(1 << 20, Long.MAX_VALUE, 0, 1 << 20, 4096, Long.MAX_VALUE, Long.MAX_VALUE);

  private final ManualClock clock = new ManualClock();
  @TempDir Path root;

  private LogStore open(OpenFiles files) throws IOException {
    return new LogStore(
        new LogContext(files, clock, Runnable::run),
        List.of(new LogDir(files.disk(), root, false)));
  }

  private static LogName name(String topic, int partition) {
    return new LogName(new TopicPartition(topic, partition), new Uuid(1, topic.hashCode()));
  }

  private static PartitionLog write(LogStore store, LogName name) throws IOException {
    PartitionLog log = store.open(name, store.dealer());
    BatchView batch = new BatchBuilder(Compression.NONE).add(0, null, new byte[1]).build();
    log.append(batch, Clearance.NOT_ASKED, 0, SETTINGS);
    return log;
  }

  @Test
  void aCleanStopSyncsSeveralLogsAtOnce() throws IOException {
    var disk = new FaultyDisk();
    LogStore store = open(new OpenFiles(disk, 100));
    for (int i = 0; i < 16; i++) {
      write(store, name("orders", i));
    }
    Set<Thread> syncing = ConcurrentHashMap.newKeySet();
    var twoAtOnce = new CompletableFuture<Boolean>().orTimeout(20, TimeUnit.SECONDS);
    disk.onSync(
        () -> {
          if (syncing.add(Thread.currentThread()) && syncing.size() > 1) {
            twoAtOnce.complete(true);
          }
          twoAtOnce.join();
        });

    store.close(OptionalLong.of(7));

    LogStore again = open(new OpenFiles(disk, 100));
    assertThat(again.cleanStopEpoch()).hasValue(7);
    again.abandon();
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
          public boolean isFolder(Path path) {
            return super.isFolder(namesake(path).orElse(path));
          }

          @Override
          public List<Path> list(Path folder) throws IOException {
            return super.list(namesake(folder).orElse(folder));
          }

          private Optional<Path> namesake(Path path) {
            return Stream.of(root.toFile().listFiles())
                .map(File::toPath)
                .filter(each -> each.toString().equalsIgnoreCase(path.toString()))
                .findAny();
          }
        };
    List<LogName> names = List.of(name("Orders", 0), name("orders", 0), name("ORDERS", 0));
    LogStore store = open(new OpenFiles(disk, 100));
    for (LogName name : names) {
      write(store, name);
    }
    store.delete(names.get(0));
    store.close(OptionalLong.of(7));

    LogStore again = open(new OpenFiles(disk, 100));
    assertThat(again.stored()).containsExactlyInAnyOrderElementsOf(names.subList(1, 3));
    assertThat(write(again, names.get(1)).view().endOffset()).isEqualTo(2);
    again.abandon();
  }

  @Test
  void readsThatWaitToBeSentKeepOnlySoManyFilesOpen() throws IOException {
    var disk = new FaultyDisk();
    LogStore store = open(OpenFiles.within(disk, 8));
    List<PartitionLog> logs = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      logs.add(write(store, name("orders", i)));
    }
    LogView last = logs.remove(19).view();

    List<Slice> unsent = new ArrayList<>();
    for (PartitionLog log : logs) {
      unsent.add(log.view().read(0, 1, 1000, false));
    }
    assertThat(disk.openFiles()).isEqualTo(8);
    unsent.add(last.read(0, 1, 1000, true));
    assertThat(unsent.get(19).records().sizeBytes()).as("a response's first").isPositive();

    unsent.forEach(slice -> slice.records().release());
    Slice later = last.read(0, 1, 1000, false);
    assertThat(later.records().sizeBytes()).isPositive();
    later.records().release();
    store.abandon();
  }
}
