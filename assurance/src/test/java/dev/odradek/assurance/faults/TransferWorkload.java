package dev.odradek.assurance.faults;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Tests exactly-once processing with money transfers. Two {@link TransferWorker} processes write
 * them, and are killed, paused and restarted with either group protocol. A {@link LedgerReader}
 * checks the entries as they are committed.
 */
final class TransferWorkload implements AutoCloseable {
  private final String addresses;
  private final Random random;
  private final Path log;
  private final ChildProcess[] workers = new ChildProcess[2];
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Future<?> auditing;
  private volatile long orders = Long.MAX_VALUE;
  private volatile long entries;
  private int kills;
  private int freezes;

  TransferWorkload(String addresses, Random random, Path dir) throws IOException {
    this.addresses = addresses;
    this.random = random;
    log = Files.createFile(dir.resolve("tellers.log"));
    restoreWorkers();
    auditing = thread.submit(this::audit);
    BrokerTestBase.eventually().until(() -> entries > 0);
  }

  private void audit() {
    try (var ledger = new LedgerReader(addresses)) {
      while (entries / 2 < orders) {
        entries = ledger.poll();
      }
      ledger.assertBalanced(orders);
    }
  }

  void killOrPauseWorker() throws IOException {
    int victim = random.nextInt(workers.length);
    int choice = random.nextInt(6);
    if (choice < 2) {
      kill(victim);
      kills++;
    } else if (choice == 2) {
      ZooKeeperProcessCluster.signal(workers[victim], "STOP");
      freezes++;
    }
  }

  private void kill(int index) throws IOException {
    if (workers[index] != null) {
      Files.writeString(log, workers[index].output(), StandardOpenOption.APPEND);
      workers[index].close();
      workers[index] = null;
    }
  }

  void restoreWorkers() throws IOException {
    for (int i = 0; i < workers.length; i++) {
      if (workers[i] == null) {
        workers[i] =
            ChildProcess.java(
                System.getProperty("java.class.path"),
                TransferWorker.class.getName(),
                addresses,
                "teller-" + i,
                random.nextBoolean() ? "classic" : "consumer");
      } else {
        ZooKeeperProcessCluster.signal(workers[i], "CONT");
      }
    }
  }

  /** Waits until more entries are committed, and throws if the reader has found a violation. */
  void assertProgress() throws Exception {
    long before = entries;
    BrokerTestBase.eventually()
        .atMost(Duration.ofMinutes(2))
        .until(() -> entries > before || auditing.isDone());
    if (auditing.isDone()) {
      auditing.get();
    }
  }

  /** Waits until every order is in the ledger, and then checks the whole ledger once more. */
  void finish(long ordersPerPartition) throws Exception {
    orders = ordersPerPartition * SequenceWorkload.PARTITIONS;
    auditing.get(3, TimeUnit.MINUTES);
    try (var ledger = new LedgerReader(addresses)) {
      BrokerTestBase.eventually()
          .atMost(Duration.ofMinutes(3))
          .until(() -> ledger.poll() >= 2 * orders);
      ledger.assertBalanced(orders);
    }
    System.out.printf(
        "%,d transfers add up, through %d kills and %d freezes of tellers%n",
        orders, kills, freezes);
  }

  @Override
  public void close() throws IOException {
    thread.shutdownNow();
    for (int i = 0; i < workers.length; i++) {
      kill(i);
    }
  }
}
