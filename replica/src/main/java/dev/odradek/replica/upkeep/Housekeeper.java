package dev.odradek.replica.upkeep;

import dev.odradek.log.PartitionLog;
import dev.odradek.log.Retention;
import dev.odradek.log.Upkeep;
import dev.odradek.log.compaction.Compaction;
import dev.odradek.log.segment.Segment;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Futures;
import dev.odradek.platform.Periodic;
import dev.odradek.replica.Partition;
import dev.odradek.replica.PartitionSettings;
import dev.odradek.replica.ReplicaManager;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the chores on every partition at intervals. One partition's failure holds up no other. */
public final class Housekeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Housekeeper.class);
  private static final long FOLDER_CHECK_INTERVAL_MS = 2000;
  private static final long HIGH_WATERMARK_INTERVAL_MS = 5000;

  /** Compaction reads the whole log, so a damaged one is not tried in every round. */
  private static final long REST_AFTER_FAILURE_MS = 600_000;

  /**
   * The broker's settings for the chores.
   *
   * @param cleaners how many logs may be compacted at once; none if it is 0
   */
  public record Schedule(
      long retentionIntervalMs,
      long cleanerIntervalMs,
      int cleaners,
      long producerIntervalMs,
      long producerIdleMs) {}

  private final ReplicaManager replicas;
  private final Supplier<Schedule> schedule;
  private final Clock clock;
  private final Executor threads;
  private final Periodic retention;
  private final Periodic compaction;
  private final Periodic producerExpiry;
  private final Periodic folderCheck;
  private final Periodic highWatermarks;
  private final Map<Partition, Long> restingUntilMs = new ConcurrentHashMap<>();

  /** The executor has to give each task a thread at once. */
  public Housekeeper(
      ReplicaManager replicas, Supplier<Schedule> schedule, Clock clock, Executor threads) {
    this.replicas = replicas;
    this.schedule = schedule;
    this.clock = clock;
    this.threads = threads;
    retention =
        new Periodic(clock, threads, () -> replicas.all().forEach(Housekeeper::enforceRetention));
    compaction = new Periodic(clock, threads, this::compactAll);
    producerExpiry = new Periodic(clock, threads, this::expireProducers);
    folderCheck = new Periodic(clock, threads, replicas::dropFailedDirs);
    highWatermarks = new Periodic(clock, threads, this::storeHighWatermarks);
  }

  private void storeHighWatermarks() {
    try {
      replicas.storeHighWatermarks();
    } catch (IOException e) {
      // Failed writes of records report a disk that is full or gone.
      LOG.debug("Could not store the high watermarks: {}", e.toString());
    }
  }

  /** Starts the chores, or makes them follow a new schedule. */
  public void reschedule() {
    Schedule now = schedule.get();
    retention.every(now.retentionIntervalMs());
    compaction.every(now.cleanerIntervalMs());
    producerExpiry.every(now.producerIntervalMs());
    folderCheck.every(FOLDER_CHECK_INTERVAL_MS);
    if (replicas.snapshot().brokers().size() > 1) {
      highWatermarks.every(HIGH_WATERMARK_INTERVAL_MS);
    }
  }

  private static void enforceRetention(Partition partition) {
    attempt("Retention", partition, retention(partition));
  }

  private static Upkeep.Task retention(Partition partition) {
    return new Retention(partition.log(), partition.settings().cleanup())::enforce;
  }

  /** Unlike the chores, it waits for a log that is busy. */
  public void expireNow() {
    replicas
        .all()
        .forEach(
            each -> attempt("Retention", each, () -> each.log().upkeep().run(retention(each))));
    expireProducers();
  }

  /** Compacts all that is committed, however little of it is dirty. */
  public static void compactNow(Partition partition) throws IOException {
    PartitionLog log = partition.log();
    PartitionSettings settings = partition.settings();
    log.upkeep()
        .run(
            () -> {
              Segment active = log.view().active();
              if (active != null && active.extent().sizeBytes() > 0) {
                log.upkeep().roll(active);
              }
              new Compaction(
                      log, settings.cleanup().eager(), settings.log(), partition.heldByAllOffset())
                  .runIfDue();
            });
  }

  private void expireProducers() {
    long idleMs = schedule.get().producerIdleMs();
    replicas.all().forEach(partition -> partition.log().forgetProducersIdleFor(idleMs));
  }

  private void compactAll() {
    restingUntilMs.values().removeIf(untilMs -> untilMs <= clock.monotonicMs());
    Queue<Partition> waiting = new ConcurrentLinkedQueue<>();
    replicas.all().stream()
        .filter(each -> each.settings().cleanup().compacts() && !restingUntilMs.containsKey(each))
        .forEach(waiting::add);
    int cleaners = Math.min(schedule.get().cleaners(), waiting.size());
    Runnable cleaner =
        () -> Stream.generate(waiting::poll).takeWhile(Objects::nonNull).forEach(this::compact);
    try {
      if (cleaners > 0) { // This thread is the first of them.
        var others =
            Futures.all(
                Stream.generate(() -> CompletableFuture.runAsync(cleaner, threads))
                    .limit(cleaners - 1L)
                    .toList());
        cleaner.run();
        others.join();
      }
    } catch (RejectedExecutionException e) {
      LOG.debug("Not compacting, as the broker is stopping");
    }
  }

  private void compact(Partition partition) {
    PartitionSettings settings = partition.settings();
    if (!attempt(
        "Compaction",
        partition,
        new Compaction(
                partition.log(), settings.cleanup(), settings.log(), partition.heldByAllOffset())
            ::runIfDue)) {
      restingUntilMs.put(partition, clock.monotonicMs() + REST_AFTER_FAILURE_MS);
    }
  }

  static boolean attempt(String chore, Partition partition, Upkeep.Task task) {
    try {
      task.run();
      return true;
    } catch (IOException | RuntimeException e) {
      if (!partition.log().isClosed()) {
        LOG.error("{} of {} failed: {}", chore, partition.name(), e.toString());
      }
      return false;
    }
  }

  /** A chore that is under way ends when the logs are closed. */
  @Override
  public void close() {
    Stream.of(retention, compaction, producerExpiry, folderCheck, highWatermarks)
        .forEach(Periodic::close);
  }
}
