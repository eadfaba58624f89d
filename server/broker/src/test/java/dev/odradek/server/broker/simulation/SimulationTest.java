package dev.odradek.server.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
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

  private final Logger log = Logger.getLogger("dev.odradek");
  private final Handler errors = new ErrorCatcher();
  private EventScheduler scheduler;
  private SimulatedCluster cluster;

  /**
   * Fails the run if a live broker logs an error, other than about what a crash or a failed fsync
   * has cost it.
   */
  private final class ErrorCatcher extends Handler {
    @Override
    public void publish(LogRecord record) {
      if (record.getLevel().equals(Level.SEVERE)
          && !scheduler.running().hasEnded
          && !record.getMessage().startsWith("A log is missing")
          && !isAboutFailedFsync(record.getMessage())) {
        scheduler.fail(new AssertionError("A broker logged: " + record.getMessage()));
      }
    }

    private boolean isAboutFailedFsync(String message) {
      return message.matches("(?s).*(Input/output error|an earlier sync has failed).*")
          && cluster.host(scheduler.running().brokerId).hasFailedFsync();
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
  void transactionsStayWholeAndGroupsKeepTheirPromises(long seed) throws IOException {
    runAndReport(seed, true);
  }

  private void runAndReport(long seed, boolean withCoordinators) throws IOException {
    try {
      run(seed, withCoordinators);
    } catch (AssertionError e) {
      throw new AssertionError(
          "With -Dseed=%d -Dseeds=1: %s%n%s".formatted(seed, e.getMessage(), scheduler.history()),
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

  /** Runs one simulation, and returns its number of steps and its final state. */
  private String run(long seed, boolean withCoordinators) throws IOException {
    scheduler = new EventScheduler(seed);
    cluster = new SimulatedCluster(scheduler);
    cluster.start();
    List<CommittedLogChecker> checkers =
        IntStream.range(0, SimulatedCluster.PARTITIONS)
            .mapToObj(index -> new CommittedLogChecker(cluster, index))
            .toList();
    List<PartitionClients> clients =
        checkers.stream().map(checker -> new PartitionClients(cluster, checker)).toList();
    scheduler.afterEachStep(() -> checkers.forEach(CommittedLogChecker::audit));
    List<Workload> workloads = withCoordinators ? startCoordinators(clients) : List.of();

    if (seed % 4 == 1 && !withCoordinators) {
      pipelineWithoutFaults(clients.get(0));
    }

    cluster.areFaultsOn = true;
    new FaultInjector(cluster, clients).injectNext();
    scheduler.runFor(FAULTS_MS);
    cluster.areFaultsOn = false;

    for (PartitionClients each : clients) {
      int before = each.acknowledged();
      cluster.await("another write", () -> each.acknowledged() > before + 3);
    }
    for (Workload each : workloads) {
      int before = each.progress();
      cluster.await(each, () -> each.progress() > before + 1);
      each.windDown();
      cluster.await(each, each::isSettled);
    }
    if (seed % 4 == 2 && !withCoordinators) {
      restoreMetadata(clients.get(0), checkers);
    }
    clients.forEach(each -> each.areWriting = false);
    cluster.await(
        "equal replicas", () -> checkers.stream().allMatch(CommittedLogChecker::isSettled));
    checkers.forEach(CommittedLogChecker::auditFromStart);
    return scheduler.steps() + " " + cluster.partitions();
  }

  private void pipelineWithoutFaults(PartitionClients producer) {
    scheduler.hasNoLongDelays = true;
    cluster.await("whole ISRs", this::areAllInSync);
    scheduler.runFor(300);
    producer.pipeline(900, error -> assertThat(error).isEqualTo(ErrorCode.NONE));
    for (int ms = 0; ms < 900; ms += 10) {
      scheduler.runFor(10);
      assertThat(areAllInSync()).as("all followers stay in sync under one producer").isTrue();
    }
    scheduler.hasNoLongDelays = false;
  }

  private boolean areAllInSync() {
    return cluster.hosts.stream().allMatch(SimulatedHost::isServing)
        && cluster.partitions().stream()
            .allMatch(
                each ->
                    !each.isReassigning()
                        && each.leaderAndIsr().isr().containsAll(each.replicas()));
  }

  /** Follows the manual: stop all brokers, restore a backup, and start all. */
  private void restoreMetadata(PartitionClients producers, List<CommittedLogChecker> checkers)
      throws IOException {
    scheduler.hasNoLongDelays = true;
    scheduler.runFor(2500); // The last faults end meanwhile.
    cluster.await("whole ISRs", this::areAllInSync);
    byte[] copy = cluster.copyMetadata();
    writeAsNewProducers(producers);

    cluster.hosts.forEach(SimulatedHost::kill);
    scheduler.runFor(1000);
    cluster.restoreMetadata(copy);
    checkers.forEach(CommittedLogChecker::forgetLeaders);
    cluster.hosts.forEach(SimulatedHost::start);
    writeAsNewProducers(producers);
  }

  private void writeAsNewProducers(PartitionClients producers) {
    var left = new AtomicInteger(cluster.hosts.size());
    cluster.hosts.forEach(host -> producers.writeAsNewProducer(host.id, left::decrementAndGet));
    cluster.await("new producers", () -> left.get() == 0);
  }

  private List<Workload> startCoordinators(List<PartitionClients> clients) {
    cluster.create(TransactionWorkload.TOPIC);
    for (String name :
        List.of(Topic.CONSUMER_OFFSETS, Topic.TRANSACTION_STATE, Topic.SHARE_GROUP_STATE)) {
      cluster.createInternal(name);
    }
    var transactions = new TransactionWorkload(cluster);
    return List.of(
        transactions,
        new ShareGroupWorkload(cluster, clients, transactions),
        new ConsumerGroupWorkload(cluster),
        new StreamsGroupWorkload(cluster),
        new NewTopicOffsetsWorkload(cluster));
  }
}
