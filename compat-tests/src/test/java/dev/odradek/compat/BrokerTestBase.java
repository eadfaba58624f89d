package dev.odradek.compat;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TRANSACTIONAL_ID_NOT_FOUND;

import dev.odradek.protocol.message.FindCoordinatorRequest;
import dev.odradek.protocol.message.FindCoordinatorResponse;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.UUID;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/**
 * The base of all tests that talk to a broker. Each test gets a unique topic name and group id, and
 * the connections that it opens are closed after it.
 */
public abstract class BrokerTestBase {
  /** The number of this JVM, from 1 to 2. Two run a module's test classes at the same time. */
  public static final int FORK = Integer.getInteger("fork.number", 1);

  protected final String topic = "topic-" + UUID.randomUUID();
  protected String group = "group-" + UUID.randomUUID();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  protected abstract String address();

  protected final <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  @AfterEach
  protected final void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  protected WireClient connect() {
    return closeLater(WireClient.to(address()));
  }

  /** Connects to the broker with this id, in the cluster that {@link #address} belongs to. */
  protected WireClient connect(int brokerId) {
    var broker =
        connect().metadata().brokers().stream()
            .filter(each -> each.nodeId() == brokerId)
            .findAny()
            .orElseThrow();
    return closeLater(WireClient.to(broker.host() + ":" + broker.port()));
  }

  /**
   * Creates the test's topic, with configs given as {@code key=value}, and waits until it can be
   * fetched from.
   */
  protected final WireTopic newTopic(int partitions, String... configs) {
    return WireTopic.create(connect(), topic, partitions, configs);
  }

  protected final WireClassicMember newMember() {
    return new WireClassicMember(connect(), group).findCoordinator();
  }

  /**
   * Returns a producer with a unique transactional id, which is connected to its coordinator and
   * has its producer id.
   */
  protected final WireTxnProducer newProducer(boolean hasEpochPerTransaction) {
    var producer = new WireTxnProducer("producer-" + UUID.randomUUID(), hasEpochPerTransaction);
    return reconnect(producer).start();
  }

  protected final WireTxnProducer reconnect(WireTxnProducer producer) {
    var request = new FindCoordinatorRequest().key(producer.transactionalId).keyType((byte) 1);
    WireClient any = connect();
    producer.wire =
        connect(
            eventually()
                .until(
                    () -> any.send(request, 3).receive(FindCoordinatorResponse.class),
                    found -> found.errorCode() == NONE)
                .nodeId());
    eventually()
        .until(
            () ->
                Set.of(NONE, TRANSACTIONAL_ID_NOT_FOUND).contains(producer.describe().errorCode()));
    return producer;
  }

  public static ConditionFactory eventually() {
    return Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(60));
  }
}
