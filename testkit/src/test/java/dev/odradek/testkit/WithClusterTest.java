package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;

/** Runs its nested classes in a JUnit engine of their own, in parallel. */
class WithClusterTest {
  private static final Queue<EmbeddedCluster> SEEN = new ConcurrentLinkedQueue<>();

  private static List<Throwable> failuresOf(Class<?> tests) {
    SEEN.clear();
    LeakSnapshot before = LeakSnapshot.take();
    Events events =
        EngineTestKit.engine("junit-jupiter")
            .configurationParameter("junit.jupiter.execution.parallel.enabled", "true")
            .configurationParameter("junit.jupiter.execution.parallel.mode.default", "concurrent")
            .configurationParameter("junit.jupiter.execution.parallel.config.strategy", "fixed")
            .configurationParameter(
                "junit.jupiter.execution.parallel.config.fixed.parallelism", "4")
            .selectors(selectClass(tests))
            .execute()
            .allEvents();
    assertThat(LeakSnapshot.take()).isEqualTo(before);
    return events
        .failed()
        .map(
            event ->
                event.getRequiredPayload(TestExecutionResult.class).getThrowable().orElseThrow())
        .toList();
  }

  @WithCluster(topics = "orders", partitions = 2, settings = "num.partitions = 5")
  static class EachHasItsOwn {
    private EmbeddedCluster field;

    @BeforeEach
    void setUp(EmbeddedCluster kafka) {
      kafka.createTopic("own", 1);
    }

    @RepeatedTest(8)
    void often(EmbeddedCluster kafka) {
      assertThat(kafka).isSameAs(field);
      assertThat(kafka.leaderOf("orders", 1).id()).isOne();
      SEEN.add(kafka);
    }

    @Test
    @WithCluster(brokers = 2)
    void withItsOwnAnnotation() {
      assertThat(field.brokers()).hasSize(2);
      SEEN.add(field);
    }
  }

  @Test
  void eachTestHasItsOwnCluster() {
    assertThat(failuresOf(EachHasItsOwn.class)).isEmpty();
    assertThat(SEEN).hasSize(9).doesNotHaveDuplicates();
  }

  @WithCluster(perClass = true)
  static class AllShareOne {
    static EmbeddedCluster shared;

    AllShareOne(EmbeddedCluster kafka) {
      SEEN.add(kafka);
    }

    @BeforeAll
    static void setUp(EmbeddedCluster kafka) {
      SEEN.add(kafka);
    }

    @RepeatedTest(3)
    void often() {
      assertThat(shared.brokers()).hasSize(1);
      SEEN.add(shared);
    }

    @Nested
    class Inner {
      @Test
      void too(EmbeddedCluster kafka) {
        assertThat(kafka).isSameAs(shared);
      }
    }
  }

  @Test
  void aClassCanShareOne() {
    assertThat(failuresOf(AllShareOne.class)).isEmpty();
    assertThat(SEEN).hasSize(8).containsOnly(SEEN.peek());
  }

  @WithCluster(topics = "orders")
  static class Fails extends ClusterTestBase {
    @Test
    void afterSomeWork() {
      kafka.requests("Produce").times(2).failWith("NOT_ENOUGH_REPLICAS");
      write(producer("client.id=till"), "tea", "milk", "sugar");
      consumer("group.id=billing")
          .commitSync(Map.of(new TopicPartition("orders", 0), new OffsetAndMetadata(1)));
      assertThat(storedValues()).isEmpty();
    }
  }

  @Test
  void aFailureReportsTopicsGroupsLagAndFailedRequests() {
    assertThat(
            failuresOf(Fails.class)
                .get(0)
                .getSuppressed()[0]
                .getMessage()
                .replaceAll("localhost:\\d+", "localhost"))
        .isEqualTo(
            """

            Brokers
              broker 1 at localhost: running
            Topics
              orders-0: leader 1, replicas [1], in sync [1], offsets 0 to 3
            Groups
              'billing': Empty, 0 members
                orders-0: committed 1, lag 2
            Rules
              Produce: fail with NOT_ENOUGH_REPLICAS, 2 hits, ended
            Last refused requests
              Produce v13 from 'till' at broker 1 for 'orders-0': NOT_ENOUGH_REPLICAS, 2 times
            Clock
              the real time
            """);
  }

  abstract static class OneTest {
    @Test
    void any(EmbeddedCluster kafka) {
      assertThat(kafka.brokers()).isNotEmpty();
    }
  }

  @WithCluster
  static class WantsItTooEarly extends OneTest {
    static EmbeddedCluster shared;
  }

  @WithCluster
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  @Execution(ExecutionMode.CONCURRENT)
  static class SharesAField extends OneTest {
    EmbeddedCluster contended;
  }

  @WithCluster(settings = "num.partitions")
  static class HasConfigWithoutValue extends OneTest {}

  @WithCluster(perClass = true, resetBeforeEach = true)
  @Execution(ExecutionMode.CONCURRENT)
  static class ResetsUnderOthers extends OneTest {}

  @WithCluster(perClass = true, resetBeforeEach = true, topics = "orders")
  @Execution(ExecutionMode.SAME_THREAD)
  static class IsResetEachTime {
    @BeforeEach
    void setUp(EmbeddedCluster kafka) {
      kafka.createTopic("own", 1);
    }

    @RepeatedTest(3)
    void often(EmbeddedCluster kafka) {
      assertThat(kafka.records("own")).isEmpty();
      SEEN.add(kafka);
    }
  }

  @Test
  void aSharedClusterIsResetBeforeTheSetUpOfEachTest() {
    assertThat(failuresOf(IsResetEachTime.class)).isEmpty();
    assertThat(SEEN).hasSize(3).containsOnly(SEEN.element());
  }

  @WithCluster(perClass = true, chaosSeed = 7)
  @Execution(ExecutionMode.SAME_THREAD)
  static class FailsUnderChaos {
    @Test
    void fails(EmbeddedCluster kafka) {
      ClusterTestBase.eventually().until(() -> kafka.describe().contains("2. after"));
      throw new AssertionError("The application has a bug");
    }

    @AfterAll
    static void tearDown(EmbeddedCluster kafka) {
      assertThat(kafka.describe()).contains("seed 7, stopped");
    }
  }

  @Test
  void aFailureUnderChaosReportsTheSeedAndTheSchedule() {
    assertThat(failuresOf(FailsUnderChaos.class))
        .singleElement()
        .extracting(failure -> failure.getSuppressed()[0].getMessage())
        .asString()
        .contains("Chaos\n  seed 7\n  1. after 1 ms, ", "2. after");
  }

  @Test
  void aMisusedAnnotationNamesTheCure() {
    assertThat(failuresOf(ResetsUnderOthers.class).get(0)).hasMessageContaining("SAME_THREAD");
    assertThat(failuresOf(WantsItTooEarly.class).get(0)).hasMessageContaining("perClass = true");
    assertThat(failuresOf(SharesAField.class).get(0)).hasMessageContaining("as a parameter");
    assertThat(failuresOf(HasConfigWithoutValue.class).get(0)).hasMessageContaining("name=value");
  }
}
