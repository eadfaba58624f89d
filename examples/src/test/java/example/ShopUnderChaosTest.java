package example;

import static example.Clients.values;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.WithCluster;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("slow")
@WithCluster(brokers = 3, topics = "orders", perClass = true, resetBeforeEach = true)
class ShopUnderChaosTest {
  private static final List<String> ORDERS =
      IntStream.range(0, 50).mapToObj(i -> "order " + i).toList();

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("chaos.seeds", 50));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyOrderIsStoredOnce(long seed, EmbeddedCluster kafka) throws Exception {
    kafka.startChaos(seed);

    Shop.placeOrders(kafka, ORDERS, true);

    assertEquals(ORDERS, values(kafka.records("orders")));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyOrderIsBilled(long seed, EmbeddedCluster kafka) throws Exception {
    Shop.placeOrders(kafka, ORDERS, true);
    kafka.startChaos(seed);

    assertEquals(Set.copyOf(ORDERS), Shop.bill(kafka, ORDERS.size(), false));
  }

  @Test
  void chaosCatchesAProducerThatDoublesRecords(EmbeddedCluster kafka) throws Exception {
    boolean isCaught = false;
    for (long seed = 1; seed <= 50 && !isCaught; seed++) {
      kafka.reset();
      kafka.startChaos(seed);
      Shop.placeOrders(kafka, ORDERS, false);
      isCaught = kafka.records("orders").size() > ORDERS.size();
    }

    assertTrue(isCaught);
  }

  @Test
  void chaosCatchesAConsumerThatCommitsBeforeItHasProcessed(EmbeddedCluster kafka)
      throws Exception {
    boolean isCaught = false;
    for (long seed = 1; seed <= 50 && !isCaught; seed++) {
      kafka.reset();
      Shop.placeOrders(kafka, ORDERS, true);
      kafka.startChaos(seed);
      isCaught = Shop.bill(kafka, ORDERS.size(), true).size() < ORDERS.size();
    }

    assertTrue(isCaught);
  }

  @Test
  void withoutChaosNeitherBugShows(EmbeddedCluster kafka) throws Exception {
    Shop.placeOrders(kafka, ORDERS, false);

    assertEquals(ORDERS, values(kafka.records("orders")));
    assertEquals(Set.copyOf(ORDERS), Shop.bill(kafka, ORDERS.size(), true));
  }
}
