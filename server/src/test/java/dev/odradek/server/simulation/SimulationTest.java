package dev.odradek.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.CreateTopicsRequest;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.wire.Message;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs whole clusters of real broker cores over a simulated store, network and disk, and audits
 * them after every step. {@code -Dseeds=N} runs more, and {@code -Dseed=N} starts elsewhere.
 */
class SimulationTest {
  private static final long FIRST_SEED = Long.getLong("seed", 1);
  private static final int SEEDS = Integer.getInteger("seeds", 100);
  private static final int FAULTS_MS = 8000;
  private static final int RECOVERY_MS = 30_000;

  private final Logger log = Logger.getLogger("dev.odradek");
  private final Handler errors = new ErrorCatcher();
  private Timeline timeline;
  private Site site;

  /**
   * A broker that is alive has no error to report, but for what a crash or its disk has cost it.
   */
  private final class ErrorCatcher extends Handler {
    @Override
    public void publish(LogRecord record) {
      if (record.getLevel().equals(Level.SEVERE)
          && !timeline.running().isOver
          && !record.getMessage().startsWith("A log is missing")
          && !isOfFailedSync(record.getMessage())) {
        timeline.fail(new AssertionError("A broker logged: " + record.getMessage()));
      }
    }

    private boolean isOfFailedSync(String message) {
      return message.matches("(?s).*(Input/output error|an earlier sync has failed).*")
          && site.host(timeline.running().brokerId).hasFailedSync();
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }

  @BeforeEach
  void catchErrors() {
    log.setUseParentHandlers(false);
    log.addHandler(errors);
  }

  @AfterEach
  void letErrorsThrough() {
    log.removeHandler(errors);
    log.setUseParentHandlers(true);
  }

  static LongStream seeds() {
    return LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void noCommittedRecordIsLostAndEveryPartitionRecovers(long seed) throws IOException {
    runAndReport(seed, false);
  }

  static LongStream fewerSeeds() {
    return seeds().limit(Math.max(1, SEEDS / 5));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("fewerSeeds")
  void transactionsStayWholeAndNoPartitionHasTwoOwners(long seed) throws IOException {
    runAndReport(seed, true);
  }

  private void runAndReport(long seed, boolean withCoordinators) throws IOException {
    try {
      run(seed, withCoordinators);
    } catch (AssertionError e) {
      throw new AssertionError(
          "With -Dseed=%d -Dseeds=1: %s%n%s".formatted(seed, e.getMessage(), timeline.history()),
          e);
    }
  }

  @Test
  void aSeedAlwaysGivesTheSameRun() throws IOException {
    assertThat(run(FIRST_SEED, false))
        .isEqualTo(run(FIRST_SEED, false))
        .isNotEqualTo(run(FIRST_SEED + 1, false));
    assertThat(run(FIRST_SEED, true)).isEqualTo(run(FIRST_SEED, true));
  }

  /** Returns how many steps it took, and where it ended. */
  private String run(long seed, boolean withCoordinators) throws IOException {
    timeline = new Timeline(seed);
    site = new Site(timeline);
    site.hosts.forEach(Host::start);
    await("the start", site, () -> site.hosts.stream().allMatch(Host::isServing));
    create(Site.TOPIC, site);
    List<Workload> workloads = withCoordinators ? startCoordinators(site) : List.of();
    List<Ledger> ledgers =
        IntStream.range(0, Site.PARTITIONS).mapToObj(index -> new Ledger(site, index)).toList();
    List<Clients> clients = ledgers.stream().map(ledger -> new Clients(site, ledger)).toList();
    timeline.afterEachStep(() -> ledgers.forEach(Ledger::audit));

    if (seed % 4 == 1 && !withCoordinators) {
      pipelineWithoutFaults(clients.get(0));
    }

    site.areFaultsOn = true;
    new Nemesis(site, clients).strike();
    timeline.runFor(FAULTS_MS);
    site.areFaultsOn = false;

    for (Clients each : clients) {
      int before = each.acknowledged();
      await("another write", site, () -> each.acknowledged() > before + 3);
    }
    for (Workload each : workloads) {
      int before = each.progress();
      await(each, site, () -> each.progress() > before + 1);
      each.windDown();
      await(each, site, each::isSettled);
    }
    if (seed % 4 == 2 && !withCoordinators) {
      restoreMetadata(clients.get(0), ledgers);
    }
    clients.forEach(each -> each.areWriting = false);
    await("equal replicas", site, () -> ledgers.stream().allMatch(Ledger::isSettled));
    ledgers.forEach(Ledger::auditAfresh);
    return timeline.steps() + " " + site.partitions();
  }

  private void pipelineWithoutFaults(Clients producer) {
    timeline.isCalm = true;
    await("whole ISRs", site, this::areAllInSync);
    timeline.runFor(300);
    producer.pipeline(900, error -> assertThat(error).isEqualTo(ErrorCode.NONE));
    for (int ms = 0; ms < 900; ms += 10) {
      timeline.runFor(10);
      assertThat(areAllInSync()).as("all followers stay in sync under one producer").isTrue();
    }
    timeline.isCalm = false;
  }

  private boolean areAllInSync() {
    return site.hosts.stream().allMatch(Host::isServing)
        && site.partitions().stream()
            .allMatch(
                each -> !each.isMoving() && each.leadership().isr().containsAll(each.replicas()));
  }

  /** As the manual has it: stop all brokers, restore a copy, and start all. */
  private void restoreMetadata(Clients producers, List<Ledger> ledgers) throws IOException {
    timeline.isCalm = true;
    timeline.runFor(2500); // The last faults end meanwhile.
    await("whole ISRs", site, this::areAllInSync);
    byte[] copy = site.copyMetadata();
    writeAsNewProducers(producers);

    site.hosts.forEach(Host::kill);
    timeline.runFor(1000);
    site.restoreMetadata(copy);
    ledgers.forEach(Ledger::forgetLeaders);
    site.hosts.forEach(Host::start);
    writeAsNewProducers(producers);
  }

  private void writeAsNewProducers(Clients producers) {
    var left = new AtomicInteger(site.hosts.size());
    site.hosts.forEach(host -> producers.writeAsNewProducer(host.id, left::decrementAndGet));
    await("new producers", site, () -> left.get() == 0);
  }

  private void create(String name, Site site) {
    var topic =
        new CreateTopicsRequest.CreatableTopic()
            .name(name)
            .numPartitions(Site.PARTITIONS)
            .replicationFactor((short) Site.REPLICAS);
    site.call(
        1,
        ApiKey.CREATE_TOPICS,
        new CreateTopicsRequest().topics(List.of(topic)),
        Message.class,
        response -> {});
    await(name, site, () -> site.areAllFoldersMade(name));
  }

  private List<Workload> startCoordinators(Site site) {
    create(Tellers.TOPIC, site);
    for (String name : List.of(Topic.CONSUMER_OFFSETS, Topic.TRANSACTION_STATE)) {
      var request =
          new MetadataRequest()
              .topics(List.of(new MetadataRequest.MetadataRequestTopic().name(name)));
      site.call(1, ApiKey.METADATA, request, Message.class, response -> {});
      await(name, site, () -> site.areAllFoldersMade(name));
    }
    return List.of(new Tellers(site), new Members(site), new NewTopics(site));
  }

  private void await(Object what, Site site, BooleanSupplier condition) {
    for (long untilMs = timeline.nowMs() + RECOVERY_MS;
        !condition.getAsBoolean();
        timeline.runFor(50)) {
      if (timeline.nowMs() > untilMs) {
        throw new AssertionError(
            "No end to the wait for %s, with controller %d of %s and %s"
                .formatted(
                    what,
                    site.truth().controllerId(),
                    site.truth().brokers().keySet(),
                    site.partitions()));
      }
    }
  }
}
