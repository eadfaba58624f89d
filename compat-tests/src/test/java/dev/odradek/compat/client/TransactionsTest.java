package dev.odradek.compat.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.WireTopic;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.Test;

class TransactionsTest extends ClientTestBase {
  private KafkaProducer<String, String> transactional() {
    var producer = producer("transactional.id=" + group);
    producer.initTransactions();
    return producer;
  }

  private void begin(KafkaProducer<String, String> producer, String value) {
    producer.beginTransaction();
    producer.send(new ProducerRecord<>(topic, value));
    producer.flush();
  }

  private KafkaConsumer<String, String> reader(String isolation) {
    var consumer = consumer("isolation.level=" + isolation, "enable.auto.commit=false");
    consumer.assign(List.of(first));
    return consumer;
  }

  @Test
  void aCommittedReaderSeesOnlyWhatWasCommitted() {
    newTopic(1);
    var producer = transactional();

    for (int i = 0; i < 6; i++) {
      begin(producer, String.valueOf(i));
      if (i % 2 == 0) {
        producer.abortTransaction();
      } else {
        producer.commitTransaction();
      }
    }

    assertThat(values(reader("read_committed"), 3)).containsExactly("1", "3", "5");
    assertThat(values(reader("read_uncommitted"), 6)).hasSize(6);
  }

  @Test
  void aSecondProducerFencesTheFirst() {
    newTopic(1);
    var zombie = transactional();
    begin(zombie, "lost");

    var successor = transactional();
    begin(successor, "kept");
    successor.commitTransaction();

    assertThatThrownBy(zombie::commitTransaction).isInstanceOf(ProducerFencedException.class);
    assertThat(values(reader("read_committed"), 1)).containsExactly("kept");
  }

  @Test
  void anOperatorSeesAnOpenTransactionAndFencesItsProducer() throws Exception {
    WireTopic orders = newTopic(1);
    begin(transactional(), "a");
    Admin admin = admin();

    assertThat(
            admin.describeTransactions(List.of(group)).description(group).get().topicPartitions())
        .containsExactly(first);
    assertThat(
            admin
                .describeProducers(List.of(first))
                .partitionResult(first)
                .get()
                .activeProducers()
                .get(0)
                .currentTransactionStartOffset())
        .hasValue(0);
    admin.fenceProducers(List.of(group)).all().get();

    assertThat(orders.lastStableOffset()).isEqualTo(2);
    assertThat(failureOf(admin.describeTransactions(List.of(topic)).all()))
        .isEqualTo("TransactionalIdNotFoundException");
  }
}
