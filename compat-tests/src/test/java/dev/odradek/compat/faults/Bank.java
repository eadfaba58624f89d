package dev.odradek.compat.faults;

import dev.odradek.compat.BrokerTest;
import dev.odradek.compat.Script;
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
 * Two {@link Teller}s, which are killed and frozen and come back with either group protocol, and a
 * reader who checks their work as it appears.
 */
final class Bank implements AutoCloseable {
  private final String addresses;
  private final Random random;
  private final Path log;
  private final Script[] tellers = new Script[2];
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Future<?> auditing;
  private volatile long orders = Long.MAX_VALUE;
  private volatile long entries;
  private int kills;
  private int freezes;

  Bank(String addresses, Random random, Path folder) throws IOException {
    this.addresses = addresses;
    this.random = random;
    log = Files.createFile(folder.resolve("tellers.log"));
    restoreTellers();
    auditing = thread.submit(this::audit);
    BrokerTest.eventually().until(() -> entries > 0);
  }

  private void audit() {
    try (var books = new Books(addresses)) {
      while (entries / 2 < orders) {
        entries = books.readOn();
      }
      books.assertBalanced(orders);
    }
  }

  void harassTeller() throws IOException {
    int victim = random.nextInt(tellers.length);
    int lot = random.nextInt(6);
    if (lot < 2) {
      kill(victim);
      kills++;
    } else if (lot == 2) {
      Processes.signal(tellers[victim], "STOP");
      freezes++;
    }
  }

  private void kill(int index) throws IOException {
    if (tellers[index] != null) {
      Files.writeString(log, tellers[index].output(), StandardOpenOption.APPEND);
      tellers[index].close();
      tellers[index] = null;
    }
  }

  void restoreTellers() throws IOException {
    for (int i = 0; i < tellers.length; i++) {
      if (tellers[i] == null) {
        tellers[i] =
            Script.java(
                System.getProperty("java.class.path"),
                Teller.class.getName(),
                addresses,
                "teller-" + i,
                random.nextBoolean() ? "classic" : "consumer");
      } else {
        Processes.signal(tellers[i], "CONT");
      }
    }
  }

  /** Waits for money to move again. */
  void assertSound() throws Exception {
    long before = entries;
    BrokerTest.eventually()
        .atMost(Duration.ofMinutes(2))
        .until(() -> entries > before || auditing.isDone());
    if (auditing.isDone()) {
      auditing.get();
    }
  }

  /** Waits until every order is booked, and then reads the whole ledger once more. */
  void finish(long ordersPerPartition) throws Exception {
    orders = ordersPerPartition * Audit.PARTITIONS;
    auditing.get(3, TimeUnit.MINUTES);
    try (var books = new Books(addresses)) {
      BrokerTest.eventually()
          .atMost(Duration.ofMinutes(3))
          .until(() -> books.readOn() >= 2 * orders);
      books.assertBalanced(orders);
    }
    System.out.printf(
        "%,d transfers add up, through %d kills and %d freezes of tellers%n",
        orders, kills, freezes);
  }

  @Override
  public void close() throws IOException {
    thread.shutdownNow();
    for (int i = 0; i < tellers.length; i++) {
      kill(i);
    }
  }
}
