package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WaitTest extends ClusterTestBase {
  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aGroupIsAwaitedFromItsCreationUntilItIsEmpty(String protocol) {
    start(cluster(3));
    write(producer(), "tea", "milk");
    assertThatThrownBy(() -> kafka.awaitStable("billing", 1, SHORT_TIMEOUT))
        .isInstanceOf(AssertionError.class)
        .hasMessage(
            "Waited 100 ms for the group 'billing' to be stable with 1 members. There is no group 'billing', only [].");

    var consumer = member("billing", "group.protocol=" + protocol);
    read(consumer, 2);
    kafka.awaitStable("billing", 1);
    assertThatThrownBy(() -> kafka.awaitStable("billing", 2, SHORT_TIMEOUT))
        .hasMessageEndingWith("It is Stable with 1.");
    assertThatThrownBy(() -> kafka.awaitCaughtUp("billing", "orders", SHORT_TIMEOUT))
        .hasMessageEndingWith("orders-0 ends at 2, and the group has committed nothing.");

    consumer.commitSync();
    kafka.awaitCaughtUp("billing", "orders");
    consumer.close();
    kafka.awaitStable("billing", 0);
  }

  @Test
  void recordsAreAwaitedInATopicThatDoesNotExistYet() {
    start(cluster(1));
    assertThatThrownBy(() -> kafka.awaitRecords("orders", 1, SHORT_TIMEOUT))
        .hasMessageEndingWith("It has 0.");
    var producer = producer();

    CompletableFuture.runAsync(() -> producer.send(new ProducerRecord<>("later", "tea")));

    assertThat(kafka.awaitRecords("later", 1))
        .extracting(TopicRecord::valueText)
        .containsExactly("tea");
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
  void aRecordIsReadWhole(String codec) {
    start(EmbeddedCluster.builder().topic("orders", 2));
    var producer = producer("compression.type=" + codec);
    long nowMs = System.currentTimeMillis();
    var headers = new RecordHeaders().add("trace", new byte[] {7}).add("trace", null);

    producer.send(new ProducerRecord<>("orders", 1, nowMs, "ключ", null, headers));
    producer.send(new ProducerRecord<>("orders", 0, nowMs + 1, null, "你好"));
    List<TopicRecord> records = kafka.awaitRecords("orders", 2);

    assertThat(records)
        .extracting(
            TopicRecord::partition,
            TopicRecord::offset,
            TopicRecord::timestamp,
            TopicRecord::keyText,
            TopicRecord::valueText)
        .containsExactly(tuple(0, 0L, nowMs + 1, null, "你好"), tuple(1, 0L, nowMs, "ключ", null));
    assertThat(records.get(1).headers())
        .extracting(Map.Entry::getKey, Map.Entry::getValue)
        .containsExactly(tuple("trace", new byte[] {7}), tuple("trace", null));
  }

  @Test
  void onlyCommittedTransactionsAreRecordsAndTheirMarkersAreNoLag() {
    start(cluster(1));
    var producer = producer("transactional.id=till");
    producer.initTransactions();
    for (String value : List.of("aborted", "committed", "aborted")) {
      producer.beginTransaction();
      write(producer, value);
      (value.equals("aborted")
              ? (Runnable) producer::abortTransaction
              : (Runnable) producer::commitTransaction)
          .run();
    }
    consumer("group.id=billing")
        .commitSync(Map.of(new TopicPartition("orders", 0), new OffsetAndMetadata(3)));
    kafka.awaitCaughtUp("billing", "orders");

    producer.beginTransaction();
    write(producer, "open");

    assertThat(storedValues()).containsExactly("committed");
    assertThatThrownBy(() -> kafka.awaitCaughtUp("billing", "orders", SHORT_TIMEOUT))
        .hasMessageContaining("committed only up to 6");
  }
}
