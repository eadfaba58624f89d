package dev.odradek.bench;

import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupRequest.JoinGroupRequestProtocol;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import dev.odradek.protocol.message.OffsetCommitResponse;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupResponse;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.NewTopic;

/** What one of a thing costs Odradek when there are ten times as many as usual. */
final class Growth {
  private static final int REQUESTS = 300_000;
  private static final int SEGMENT_BYTES = 1 << 20;
  private static final int IDLE_SECONDS = 20;

  private final Stage stage;
  private final int times;

  private Growth(Stage stage, int times) {
    this.stage = stage;
    this.times = times;
  }

  static List<Map<Measure, Double>> of(Path folder) throws IOException, InterruptedException {
    return List.of(at(10, folder), at(1, Bench.clearWork()));
  }

  private static Map<Measure, Double> at(int times, Path folder)
      throws IOException, InterruptedException {
    int port = Bench.freePort();
    try (Running broker = Running.launch(Contender.ODRADEK.prepare(folder, port), folder, port);
        Stage stage = Stage.of(broker)) {
      broker.awaitTopic("first");
      var growth = new Growth(stage, times);
      growth.connections();
      growth.segments();
      growth.groups();
      growth.partitions();
      stage.settle();
      stage.note(
          Measure.IDLE_CPU,
          100 * stage.time(() -> Thread.sleep(1000L * IDLE_SECONDS)).cpuSeconds() / IDLE_SECONDS);
      return stage.results();
    }
  }

  private void connections() throws IOException, InterruptedException {
    try (var flood =
        new Flood(
            "busy",
            stage.createTopic("busy", 4, 1),
            100 * times,
            RawProducer.batchOf(1, Compression.NONE))) {
      stage.note(
          Measure.PER_BUSY_CONNECTION,
          1e6 * stage.timeWarm(() -> flood.send(REQUESTS)).cpuSeconds() / REQUESTS);
    }
  }

  private void segments() throws IOException, InterruptedException {
    var topic =
        new NewTopic("long", 1, (short) 1)
            .configs(Map.of("segment.bytes", String.valueOf(SEGMENT_BYTES)));
    Stage.await(stage.admin().createTopics(List.of(topic)).all());
    BatchView batch = RawProducer.batchOf(Floods.RECORDS_PER_FULL_BATCH, Compression.NONE);
    long batches = 100L * times * (SEGMENT_BYTES / batch.sizeBytes());
    var random = new Random(1);
    try (var flood = new Flood("long", stage.createTopic("long", 1, 1), 1, batch);
        var link = new Link(stage.broker().port())) {
      flood.send(batches);
      double[] micros =
          stage.sampleWarm(
              2,
              () -> {
                long offset = random.nextLong(batches) * batch.recordCount();
                Bench.expect(
                    offset,
                    RawConsumer.batchesIn(RawConsumer.fetch(link, "long", offset, 1))
                        .get(0)
                        .baseOffset(),
                    "as the offset");
              });
      stage.note(Measure.PER_SEGMENT, Stage.percentile(micros, 50));
    }
  }

  /** Their members stay, with sessions that outlast the study. */
  private void groups() throws IOException, InterruptedException {
    Stage.await(stage.admin().listConsumerGroupOffsets("first").all());
    int groups = 1000 * times;
    try (var link = new Link(stage.broker().port())) {
      Stage.Cost cost =
          stage.time(
              () -> {
                for (int group = 0; group < groups; group++) {
                  settleAlone(link, "group-" + group);
                }
              });
      stage.note(Measure.PER_GROUP, 1e6 * cost.seconds() / groups);
    }
  }

  private static void settleAlone(Link link, String group) throws IOException {
    var join =
        new JoinGroupRequest()
            .groupId(group)
            .sessionTimeoutMs(1_800_000)
            .protocolType("bench")
            .protocols(List.of(new JoinGroupRequestProtocol().name("only")));
    var joined = (JoinGroupResponse) link.call(ApiKey.JOIN_GROUP, 3, join);
    Link.check(joined.errorCode(), "A join");
    var sync =
        new SyncGroupRequest()
            .groupId(group)
            .memberId(joined.memberId())
            .generationId(joined.generationId());
    Link.check(((SyncGroupResponse) link.call(ApiKey.SYNC_GROUP, 2, sync)).errorCode(), "A sync");
    var commit =
        new OffsetCommitRequest()
            .groupId(group)
            .memberId(joined.memberId())
            .generationIdOrMemberEpoch(joined.generationId())
            .topics(
                List.of(
                    new OffsetCommitRequestTopic()
                        .name("first")
                        .partitions(List.of(new OffsetCommitRequestPartition()))));
    Link.check(
        ((OffsetCommitResponse) link.call(ApiKey.OFFSET_COMMIT, 7, commit))
            .topics()
            .get(0)
            .partitions()
            .get(0)
            .errorCode(),
        "A commit");
  }

  private void partitions() throws IOException, InterruptedException {
    stage.settle();
    Stage.Cost cost =
        stage.time(
            () -> {
              for (int topic = 0; topic < times; topic++) {
                StockClients.createAndWrite(stage, "wide-" + topic, 3000);
              }
            });
    stage.note(Measure.PER_PARTITION, 1e6 * cost.seconds() / (3000 * times));
  }
}
