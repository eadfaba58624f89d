package dev.odradek.integration.http;

import static dev.odradek.compat.BrokerTestBase.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.HttpApiClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordsApiTest extends HttpTestBase {
  private JsonNode page(String query) {
    return web().call("GET /topics/" + topic + "/records?" + query);
  }

  private static List<String> valuesIn(JsonNode page) {
    return HttpApiClient.each(page.get("records"), "/value/text");
  }

  private KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
    Map<String, Object> all = new HashMap<>(more);
    all.put("bootstrap.servers", address());
    return closeLater(
        new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer()));
  }

  private ProducerRecord<byte[], byte[]> record(int partition, long timestamp, String value) {
    return new ProducerRecord<>(topic, partition, timestamp, null, value.getBytes(UTF_8));
  }

  @Test
  void pagesOfAnySizeGiveEveryRecordOnceAndInItsPartitionsOrder() {
    newTopic(4);
    long seed = 9;
    var random = new Random(seed);
    var producer = producer(Map.of("compression.type", "lz4", "batch.size", 200));
    List<String> sent = new ArrayList<>();
    for (int i = 0; i < 120; i++) {
      int partition = random.nextInt(3);
      sent.add(partition + (random.nextInt(4) == 0 ? " Needle " : " hay ") + i);
      producer.send(record(partition, random.nextInt(1000), sent.get(i)));
    }
    producer.flush();

    for (String search : List.of("", "nEEdle")) {
      List<String> seen = new ArrayList<>();
      JsonNode page = HttpApiClient.parse("{}");
      while (!page.path("isAtEnd").asBoolean()) {
        page =
            page(
                "search=%s&limit=%d&cursor=%s"
                    .formatted(search, 1 + random.nextInt(20), page.path("cursor").asText()));
        seen.addAll(valuesIn(page));
      }
      Comparator<String> byPartition = Comparator.comparing(value -> value.charAt(0));
      assertThat(seen.stream().sorted(byPartition))
          .as("with the seed %d", seed)
          .containsExactlyElementsOf(
              sent.stream()
                  .filter(value -> search.isEmpty() || value.contains("Needle"))
                  .sorted(byPartition)
                  .toList());
    }
  }

  @Test
  void aPageBeginsAtAnOffsetAtATimeOrAtTheLatestAndATailGoesOnFromThere() {
    newTopic(1);
    var producer = producer(Map.of());
    IntStream.range(0, 9).forEach(i -> producer.send(record(0, 1000L * i, "r" + i)));
    producer.flush();

    assertThat(valuesIn(page("offset=7"))).containsExactly("r7", "r8");
    assertThat(valuesIn(page("timestamp=6500"))).containsExactly("r7", "r8");
    assertThat(valuesIn(page("timestamp=9000"))).isEmpty();
    JsonNode latest = page("latest=true&limit=2");
    assertThat(valuesIn(latest)).containsExactly("r7", "r8");
    assertThat(valuesIn(page("latest=true&limit=2&search=r0&cursor=0:0"))).containsExactly("r0");
    producer.send(record(0, 1, "r9"));
    producer.flush();
    assertThat(valuesIn(page("latest=true&cursor=" + latest.get("cursor").asText())))
        .containsExactly("r9");
  }

  @Test
  void transactionalRecordsShowWhetherTheyWereCommitted() {
    newTopic(1);
    var producer = producer(Map.of("transactional.id", "till"));
    producer.initTransactions();
    for (Runnable ending :
        List.<Runnable>of(producer::abortTransaction, producer::commitTransaction, () -> {})) {
      producer.beginTransaction();
      producer.send(record(0, 1, "a"));
      producer.flush();
      ending.run();
    }

    assertThat(HttpApiClient.each(page("").get("records"), "/transaction"))
        .containsExactly("aborted", "committed", "undecided");
    producer.close(Duration.ZERO);
  }

  @Test
  void aLargeValueIsCutInAPageAndWholeByItselfAndBytesThatAreNoTextComeAsBase64() {
    newTopic(1);
    String large = "é你".repeat(200_000);
    var producer = producer(Map.of());
    producer.send(new ProducerRecord<>(topic, new byte[] {0, -1}, large.getBytes(UTF_8)));
    producer.flush();

    JsonNode cut = page("").at("/records/0");
    assertThat(cut.at("/value/isCut").asBoolean()).isTrue();
    assertThat(cut.at("/value/text").asText()).isEqualTo(large.substring(0, 409));
    assertThat(cut.at("/key/base64").asText()).isEqualTo("AP8=");
    assertThat(web().call("GET /topics/" + topic + "/records/0/0").at("/value/text").asText())
        .isEqualTo(large);
    assertThat(web().errorMessage(404, "GET /topics/" + topic + "/records/0/1"))
        .contains("no record at offset 1");
  }

  @Test
  void aSearchOfMuchDataStopsAndSaysWhereToGoOn() {
    newTopic(1);
    var producer = producer(Map.of("compression.type", "zstd"));
    IntStream.range(0, 100)
        .forEach(i -> producer.send(record(0, 1, i == 99 ? "needle" : "x".repeat(1_000_000))));
    producer.flush();

    JsonNode first = page("search=needle");
    assertThat(first.get("isAtEnd").asBoolean()).isFalse();
    assertThat(first.get("scannedRecords").asInt()).isBetween(1, 70);
    assertThat(valuesIn(page("search=needle&cursor=" + first.get("cursor").asText())))
        .containsExactly("needle");
  }

  @Test
  void whatIsWrittenReachesAConsumerInThePartitionThatAJavaProducerWouldChoose() {
    newTopic(7);
    List<String> keys = List.of("", "a", "é", "abc", "abcd", "ключ-5", "a longer key");
    keys.forEach(
        key ->
            web()
                .call(
                    "POST /topics/%s/records {'key':'%s','headers':[{'name':'ñ','value':'1'},{'name':'none'}]}"
                        .formatted(topic, key)));
    var consumer =
        closeLater(
            new KafkaConsumer<>(
                Map.of("bootstrap.servers", address(), "auto.offset.reset", "earliest"),
                new StringDeserializer(),
                new StringDeserializer()));
    consumer.assign(
        IntStream.range(0, 7).mapToObj(index -> new TopicPartition(topic, index)).toList());
    List<ConsumerRecord<String, String>> read = new ArrayList<>();
    eventually()
        .until(
            () -> {
              consumer.poll(Duration.ofMillis(100)).forEach(read::add);
              return read.size() == keys.size();
            });

    assertThat(read)
        .allSatisfy(
            record -> {
              assertThat(record.partition())
                  .isEqualTo(Utils.toPositive(Utils.murmur2(record.key().getBytes(UTF_8))) % 7);
              assertThat(record.value()).isNull();
              assertThat(record.headers().lastHeader("ñ").value()).containsExactly('1');
              assertThat(record.headers().lastHeader("none").value()).isNull();
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "400 | GET /topics/@/records?limit=501 | from 1 to 500",
        "400 | GET /topics/@/records?limt=5 | Choose from topic, partition",
        "400 | GET /topics/@/records?offset=one | offset has to be a whole number",
        "400 | GET /topics/@/records?offset=1&latest=true | at most one",
        "400 | GET /topics/@/records?cursor=x | an earlier page",
        "404 | GET /topics/@/records?partition=1 | Choose from 0 to 0",
        "404 | GET /topics/other/records | no topic 'other'",
        "400 | POST /topics/@/records {'value':'z','encoding':'hex'} | is not hex",
        "400 | POST /topics/@/records {'topic':'other'} | names the topic 'other'",
        "400 | DELETE /topics/__consumer_offsets | kafka-topics.sh",
        "400 | POST /topics/@/records {'value':'a'} x | not a JSON object",
        "400 | POST /topics/@/records [{},1] | Record 2 is bad",
        "404 | POST /topics/@/records [{},{'partition':1}] | Record 2 is bad",
        "400 | POST /topics/@/records {} {} {'timestamp':99999999999999} | Record 3 is bad",
        "404 | GET /topics/@/export?partition=1 | Choose from 0 to 0",
        "400 | POST /topics/@/records {'headers':[null]} | headers[*] has to be an object",
        "400 | POST /topics/@/records { | close marker for Object'.",
        "404 | GET /clients/9/1 | No broker 9",
        "400 | POST /topics {} | topic is missing",
        "400 | POST /topics {'topic':'a','replicas':65537} | 65537",
        "400 | POST /topics {'topic':'a b'} | a b",
        "409 | POST /topics {'topic':'@'} | already exists",
        "400 | PATCH /topics/@/settings {'set':{'retention.ms':'long'}} | retention.ms",
        "400 | GET /topics?limit=1001 | from 1 to 1000",
        "404 | GET /groups/a%2Fb+c | no group 'a/b+c'"
      })
  void aBadRequestGetsItsCause(int status, String line, String clue) {
    WireTopic orders = newTopic(1);

    assertThat(web().errorMessage(status, line.replace("@", topic))).contains(clue);
    assertThat(orders.endOffset()).isZero();
  }
}
