package dev.odradek.compat.everyclient;

import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.SharedBrokerTestBase;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.protocol.record.BatchView;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The scenarios that every client has to pass. A subclass lists the clients. */
abstract class ClientScenarios extends SharedBrokerTestBase {
  static final List<String> ALL_CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");

  /**
   * A client, with the codecs that it can write and those of the records that it must be able to
   * consume.
   */
  record ClientUnderTest(
      String name, ClientDriver client, List<String> writes, List<String> reads) {
    @Override
    public String toString() {
      return name;
    }
  }

  private static Compression compression(String codec) {
    return Compression.valueOf(codec.toUpperCase(Locale.ROOT));
  }

  /** Returns long, repetitive records, because a client may not compress what would not shrink. */
  private static List<String> recordsIn(String codec) {
    return IntStream.range(0, 3).mapToObj(i -> codec + i + "=" + "héllo你好".repeat(50)).toList();
  }

  private static void append(WireTopic topic, TestBatch batch) {
    assertThat(topic.produce(batch).errorCode()).isEqualTo(NONE);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("subjects")
  void itMakesATopicAndProducesWithEveryCodec(ClientUnderTest subject) throws Exception {
    subject.client().create(address(), topic);
    var lookup =
        new WireTopic(null, topic, Uuid.ZERO).metadataRequest().allowAutoTopicCreation(false);
    var made =
        eventually()
            .until(
                () -> connect().send(lookup).receive(MetadataResponse.class).topics().get(0),
                found -> found.errorCode() == NONE);
    var orders = new WireTopic(connect(made.partitions().get(0).leaderId()), topic, made.topicId());

    for (String codec : subject.writes()) {
      subject.client().produce(address(), topic, codec, recordsIn(codec));
    }

    List<String> sent =
        subject.writes().stream().flatMap(codec -> recordsIn(codec).stream()).toList();
    eventually()
        // Some clients use acks=1, so the high watermark may still be behind.
        .until(() -> orders.endOffset() >= sent.size());
    assertThat(orders.keyedRecords()).isEqualTo(sent);
    assertThat(orders.batches().stream().map(BatchView::compression).distinct())
        .containsExactlyElementsOf(
            subject.writes().stream().map(ClientScenarios::compression).toList());
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("subjects")
  void itConsumesEveryCodecInAGroupCommitsAndResumes(ClientUnderTest subject) throws Exception {
    WireTopic orders = newTopic(1);
    for (String codec : subject.reads()) {
      append(
          orders,
          TestBatch.keyed(
              compression(codec),
              System.currentTimeMillis(),
              recordsIn(codec).toArray(String[]::new)));
    }
    List<String> stored = orders.keyedRecords();

    assertThat(subject.client().consume(address(), topic, group, stored.size())).isEqualTo(stored);
    assertThat(newMember().committed(orders).committedOffset()).isEqualTo(stored.size());

    append(orders, TestBatch.keyed(Compression.NONE, System.currentTimeMillis(), "later=1"));
    assertThat(subject.client().consume(address(), topic, group, 1)).containsExactly("later=1");
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("subjects")
  void itsProducerCarriesOnWhenTheTopicIsDeletedAndMadeAgain(ClientUnderTest subject)
      throws Exception {
    var orders = new AtomicReference<>(newTopic(1));

    subject
        .client()
        .produceAround(
            address(),
            topic,
            () -> {
              assertThat(orders.get().delete()).isEqualTo(NONE);
              orders.set(newTopic(1));
            });

    assertThat(orders.get().keyedRecords()).containsExactly("b=1");
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("transactionalSubjects")
  void itRelaysRecordsExactlyOnceAndSkipsWhatWasAborted(ClientUnderTest subject) throws Exception {
    WireTopic source = newTopic(1);
    WireTopic target = WireTopic.create(connect(), topic + "-copy", 1);
    append(source, TestBatch.keyed(Compression.NONE, System.currentTimeMillis(), "a=1", "b=1"));

    subject.client().relay(address(), topic, group, 2, target.name());
    append(target, TestBatch.keyed(Compression.NONE, System.currentTimeMillis(), "c=1"));

    assertThat(target.endOffset()).as("two tries, their markers, and one more").isEqualTo(7);
    assertThat(newMember().committed(source).committedOffset()).isEqualTo(2);
    assertThat(subject.client().consume(address(), target.name(), group + "-copy", 3))
        .containsExactly("a=1", "b=1", "c=1");
  }

  /**
   * The log has gaps within and between batches, consecutive empty batches, and a tombstone with a
   * delete horizon.
   */
  @ParameterizedTest(name = "{0}")
  @MethodSource("subjects")
  void itReadsACompactedTopic(ClientUnderTest subject) throws Exception {
    try (Admin admin =
        Admin.create(SecuredMode.clientConfig(Map.of("bootstrap.servers", address())))) {
      ResourceConfigs.ofBroker(admin, "").set("log.cleaner.backoff.ms=100");
    }
    WireTopic orders =
        newTopic(1, "cleanup.policy=compact", "segment.ms=1000", "min.cleanable.dirty.ratio=0");
    long nowMs = System.currentTimeMillis();
    append(
        orders,
        TestBatch.keyed(Compression.NONE, nowMs, "a=0").withProducer(orders.newProducerId(), 0, 0));
    append(
        orders,
        TestBatch.keyed(Compression.GZIP, nowMs, "a=1").withProducer(orders.newProducerId(), 0, 0));
    append(orders, TestBatch.keyed(Compression.GZIP, nowMs, "a=2", "b=1", "c=1", "d=1", "e=1"));
    append(orders, TestBatch.keyed(Compression.NONE, nowMs, "e=2"));
    append(orders, TestBatch.keyed(Compression.NONE, nowMs, "a=3", "c", "e=3"));
    append(orders, TestBatch.keyed(Compression.NONE, nowMs + 2000, "f=1"));
    List<String> left = List.of("b=1", "d=1", "a=3", "c", "e=3", "f=1");
    eventually().until(() -> orders.keyedRecords().equals(left));

    assertThat(subject.client().consume(address(), topic, group, left.size())).isEqualTo(left);
  }
}
