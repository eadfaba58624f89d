package dev.odradek.compat.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTest;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.Proxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Real processes, real faults and stock clients, for {@code -Dminutes}. What it leaves is in
 * target/faults.
 */
@Tag("own-broker")
class FaultsTest {
  private static final long SEED = Long.getLong("seed", System.currentTimeMillis());
  private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("minutes", 30));

  private enum Fault {
    KILL,
    KILL_TWO,
    KILL_ALL,
    PAUSE,
    WIPED_DISK,
    CUT_FROM_FOLLOWERS,
    CUT_FROM_ZOOKEEPER,
    CUT_FROM_BOTH,
    ZOOKEEPER_RESTART,
    ZOOKEEPER_PAUSE,
    KILL_WHILE_ZOOKEEPER_IS_DOWN,
    ROLLING_RESTART
  }

  private final Random random = new Random(SEED);
  private Processes cluster;

  @Test
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void noAcknowledgedRecordIsLostCopiedOrReorderedAndReplicasEndUpEqual() throws Exception {
    Path folder = Path.of("target/faults").toAbsolutePath();
    new LocalDisk().deleteTree(folder);
    try (var processes = new Processes(Files.createDirectories(folder))) {
      cluster = processes;
      cluster.startZooKeeper();
      start(Processes.BROKERS);
      try (Admin admin =
          Admin.create(
              Map.of(
                  "bootstrap.servers",
                  cluster.addresses(),
                  "request.timeout.ms",
                  "2000",
                  "default.api.timeout.ms",
                  "2000"))) {
        admin
            .createTopics(
                List.of(
                    new NewTopic(Audit.TOPIC, Audit.PARTITIONS, (short) 3),
                    new NewTopic(Teller.LEDGER, Audit.PARTITIONS, (short) 3)))
            .all()
            .get();
        torment(admin);
        Processes.awaitFullIsrs(admin);
      }
      for (int partition = 0; partition < Audit.PARTITIONS; partition++) {
        for (String folderName :
            List.of(Audit.TOPIC + "-" + partition, Teller.LEDGER + "-" + partition)) {
          assertThat(List.of(digest(2, folderName), digest(3, folderName)))
              .containsOnly(digest(1, folderName));
        }
      }
    }
  }

  private void torment(Admin admin) throws Exception {
    Map<Fault, Integer> counts = new EnumMap<>(Fault.class);
    List<Fault> deck = new ArrayList<>();
    try (var audit = new Audit(cluster.addresses());
        var bank = new Bank(cluster.addresses(), random, cluster.folder())) {
      for (Instant end = Instant.now().plus(LENGTH); Instant.now().isBefore(end); ) {
        if (deck.isEmpty()) {
          deck.addAll(List.of(Fault.values()));
          Collections.shuffle(deck, random);
        }
        Fault fault = deck.remove(0);
        List<Integer> victims = new ArrayList<>(Processes.BROKERS);
        Collections.shuffle(victims, random);
        System.out.printf(
            "%s seed %d: %s, from broker %d%n", Instant.now(), SEED, fault, victims.get(0));
        // Other faults may strike a cluster that is still recovering. The promise covers one lost
        // disk.
        if (fault == Fault.WIPED_DISK) {
          Processes.awaitFullIsrs(admin);
        }
        bank.harassTeller();
        strike(fault, victims);
        bank.restoreTellers();
        bank.assertSound();
        counts.merge(fault, 1, Integer::sum);
        long before = audit.acknowledged();
        BrokerTest.eventually().until(() -> audit.acknowledged() > before + random.nextInt(3000));
        audit.assertSound();
      }
      bank.finish(audit.finish());
      System.out.printf(
          "%,d records were acknowledged and audited, through %s%n", audit.acknowledged(), counts);
    }
  }

  private void strike(Fault fault, List<Integer> victims) throws Exception {
    int victim = victims.get(0);
    switch (fault) {
      case KILL -> killForAWhile(victims.subList(0, 1));
      case KILL_TWO -> killForAWhile(victims.subList(0, 2));
      case KILL_ALL -> killForAWhile(victims);
      case PAUSE -> {
        cluster.signal(victim, "STOP");
        linger();
        cluster.signal(victim, "CONT");
      }
      case WIPED_DISK -> {
        cluster.signal(victim, "KILL");
        new LocalDisk().deleteTree(cluster.dataOf(victim));
        cluster.start(victim);
      }
      case CUT_FROM_FOLLOWERS -> cutForAWhile(cluster.linksOf(victim).subList(0, 1));
      case CUT_FROM_ZOOKEEPER -> cutForAWhile(cluster.linksOf(victim).subList(1, 2));
      case CUT_FROM_BOTH -> cutForAWhile(cluster.linksOf(victim));
      case ZOOKEEPER_RESTART -> {
        cluster.killZooKeeper();
        linger();
        cluster.startZooKeeper();
      }
      case ZOOKEEPER_PAUSE -> {
        cluster.signalZooKeeper("STOP");
        linger();
        cluster.signalZooKeeper("CONT");
      }
      case KILL_WHILE_ZOOKEEPER_IS_DOWN -> {
        cluster.killZooKeeper();
        cluster.signal(victim, "KILL");
        linger();
        cluster.startZooKeeper();
        cluster.start(victim);
      }
      case ROLLING_RESTART -> {
        for (int id : victims) {
          cluster.signal(id, "TERM");
          cluster.start(id);
        }
      }
    }
  }

  private void killForAWhile(List<Integer> victims) throws Exception {
    for (int id : victims) {
      cluster.signal(id, "KILL");
    }
    Thread.sleep(random.nextInt(3000));
    start(victims);
  }

  private void start(List<Integer> brokers) throws IOException {
    for (int id : brokers) {
      cluster.start(id);
    }
  }

  private void cutForAWhile(List<Proxy> links) throws Exception {
    links.forEach(Proxy::cut);
    linger();
    for (Proxy link : links) {
      link.mend();
    }
  }

  /** On either side of the session timeout and of the longest lag. */
  private void linger() throws InterruptedException {
    Thread.sleep(random.nextInt(14_000));
  }

  /** Of all its batches. Where one file ends and the next begins is each replica's own affair. */
  private String digest(int broker, String partition) throws Exception {
    var sha256 = MessageDigest.getInstance("SHA-256");
    for (Path file : new LocalDisk().list(cluster.dataOf(broker).resolve(partition))) {
      if (file.toString().endsWith(".log")) {
        sha256.update(Files.readAllBytes(file));
      }
    }
    return HexFormat.of().formatHex(sha256.digest());
  }
}
