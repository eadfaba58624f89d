package dev.odradek.compat.broker;

import static dev.odradek.compat.TopicWire.FOR_EVER_MS;
import static dev.odradek.compat.TopicWire.position;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.Batch;
import dev.odradek.compat.TopicWire;
import java.io.IOException;
import java.util.Collections;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Connections that keep a loop busy are served apart from the others. */
class LanesTest extends OwnBrokerTest {
  private static final String LARGE = "x".repeat(10_000);
  private static final int TURNS = 100;

  private volatile String lastWriter = "";

  private TopicWire watchedTopic() {
    TopicWire orders = newTopic(1);
    disk.onWrite(() -> lastWriter = Thread.currentThread().getName());
    return orders;
  }

  private static String[] repeated(String value) {
    return Collections.nCopies(TURNS, value).toArray(String[]::new);
  }

  @Test
  void aGreedyWriterLeavesTheOthersLoopAndComesBackWhenItHasCalmedDown() {
    settings.put("num.network.threads", "1");
    TopicWire greedy = watchedTopic();

    greedy.append(repeated(LARGE));
    assertThat(lastWriter).contains("bulk");
    greedy.over(connect()).append(repeated("polite"));
    assertThat(lastWriter).contains("network");
    greedy.append(repeated("calm"));
    assertThat(lastWriter).contains("network");

    assertThat(greedy.values())
        .containsExactlyElementsOf(
            Stream.of(LARGE, "polite", "calm").flatMap(each -> Stream.of(repeated(each))).toList());
  }

  @Test
  void aFetchThatWaitsWhileItsConnectionChangesLanesIsStillAnsweredInOrder() {
    TopicWire orders = newTopic(1).append(LARGE);
    TopicWire reader = orders.over(connect());

    for (int offset = 1; offset <= TURNS; offset++) {
      reader.wire().send(reader.fetchRequest(position(0, offset)).maxWaitMs(FOR_EVER_MS));
      reader.wire().send(reader.fetchRequest(position(0, offset)).maxWaitMs(FOR_EVER_MS));
      orders.append(LARGE + offset);

      assertThat(Batch.values(reader.fetched().get(0).records())).containsExactly(LARGE + offset);
      assertThat(Batch.values(reader.fetched().get(0).records())).containsExactly(LARGE + offset);
    }
  }

  /** Leaked buffers, files and timers fail the test when it ends. */
  @Test
  void aClientThatLeavesAroundItsCrossingLeavesNothingBehind() throws IOException {
    TopicWire orders = newTopic(1).append(LARGE);
    int timers = clock.pendingTimers();

    for (int turns = 60; turns < 70; turns++) {
      TopicWire leaver = orders.over(connect());
      IntStream.range(0, turns).forEach(i -> leaver.fetch(position(0, 0)));
      leaver.wire().send(leaver.fetchRequest(position(0, 1)).maxWaitMs(FOR_EVER_MS)).close();
    }

    eventually().untilAsserted(() -> assertThat(clock.pendingTimers()).isEqualTo(timers));
  }
}
