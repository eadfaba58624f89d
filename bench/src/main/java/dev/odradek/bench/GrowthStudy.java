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

/**
 * Measures Odradek's cost for each connection, segment, group and partition, at a usual number of
 * them and at ten times that.
 */
final class GrowthStudy {
  private static final int REQUESTS = 300_000;
  private static final int SEGMENT_BYTES = 1 << 20;
  private static final int IDLE_SECONDS = 20;

  private final BenchSession session;
  private final int times;

  private GrowthStudy(BenchSession session, int times) {
    this.session = session;
    this.times = times;
  }

  static List<Map<Measure, Double>> of(Path directory) throws IOException, InterruptedException {
    return List.of(at(10, directory), at(1, Bench.clearWorkDir()));
  }

  private static Map<Measure, Double> at(int times, Path directory)
      throws IOException, InterruptedException {
    int port = Bench.freePort();
    try (BenchProcess broker =
            BenchProcess.launch(BenchTarget.ODRADEK.prepare(directory, port), directory, port);
        BenchSession session = BenchSession.of(broker)) {
      broker.awaitTopic("first");
      var growth = new GrowthStudy(session, times);
      growth.connections();
      growth.segments();
      growth.groups();
      growth.partitions();
      session.awaitIdle();
      session.report(
          Measure.IDLE_CPU,
          100 * session.time(() -> Thread.sleep(1000L * IDLE_SECONDS)).cpuSeconds() / IDLE_SECONDS);
      return session.results();
    }
  }

  private void connections() throws IOException, InterruptedException {
    try (var pipeline =
        new PipelinedProducer(
            "busy",
            session.createTopic("busy", 4, 1),
            100 * times,
            RawProducer.batchOf(1, Compression.NONE))) {
      session.report(
          Measure.PER_BUSY_CONNECTION,
          1e6 * session.timeWarm(() -> pipeline.send(REQUESTS)).cpuSeconds() / REQUESTS);
    }
  }

  private void segments() throws IOException, InterruptedException {
    var topic =
        new NewTopic("long", 1, (short) 1)
            .configs(Map.of("segment.bytes", String.valueOf(SEGMENT_BYTES)));
    BenchSession.await(session.admin().createTopics(List.of(topic)).all());
    BatchView batch =
        RawProducer.batchOf(PipelinedWorkloads.RECORDS_PER_FULL_BATCH, Compression.NONE);
    long batches = 100L * times * (SEGMENT_BYTES / batch.sizeBytes());
    var random = new Random(1);
    try (var pipeline = new PipelinedProducer("long", session.createTopic("long", 1, 1), 1, batch);
        var connection = new BlockingConnection(session.broker().port())) {
      pipeline.send(batches);
      double[] micros =
          session.sampleWarm(
              2,
              () -> {
                long offset = random.nextLong(batches) * batch.recordCount();
                Bench.expect(
                    offset,
                    RawConsumer.batchesIn(RawConsumer.fetch(connection, "long", offset, 1))
                        .get(0)
                        .baseOffset(),
                    "as the offset");
              });
      session.report(Measure.PER_SEGMENT, BenchSession.percentile(micros, 50));
    }
  }

  /** The members never leave, and their sessions outlast the study. */
  private void groups() throws IOException, InterruptedException {
    BenchSession.await(session.admin().listConsumerGroupOffsets("first").all());
    int groups = 1000 * times;
    try (var connection = new BlockingConnection(session.broker().port())) {
      BenchSession.Cost cost =
          session.time(
              () -> {
                for (int group = 0; group < groups; group++) {
                  joinSyncAndCommit(connection, "group-" + group);
                }
              });
      session.report(Measure.PER_GROUP, 1e6 * cost.seconds() / groups);
    }
  }

  private static void joinSyncAndCommit(BlockingConnection connection, String group)
      throws IOException {
    var join =
        new JoinGroupRequest()
            .groupId(group)
            .sessionTimeoutMs(1_800_000)
            .protocolType("bench")
            .protocols(List.of(new JoinGroupRequestProtocol().name("only")));
    var joined = (JoinGroupResponse) connection.sendAndReceive(ApiKey.JOIN_GROUP, 3, join);
    BlockingConnection.check(joined.errorCode(), "A join");
    var sync =
        new SyncGroupRequest()
            .groupId(group)
            .memberId(joined.memberId())
            .generationId(joined.generationId());
    BlockingConnection.check(
        ((SyncGroupResponse) connection.sendAndReceive(ApiKey.SYNC_GROUP, 2, sync)).errorCode(),
        "A sync");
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
    BlockingConnection.check(
        ((OffsetCommitResponse) connection.sendAndReceive(ApiKey.OFFSET_COMMIT, 7, commit))
            .topics()
            .get(0)
            .partitions()
            .get(0)
            .errorCode(),
        "A commit");
  }

  private void partitions() throws IOException, InterruptedException {
    session.awaitIdle();
    BenchSession.Cost cost =
        session.time(
            () -> {
              for (int topic = 0; topic < times; topic++) {
                StockClientWorkloads.createAndWrite(session, "wide-" + topic, 3000);
              }
            });
    session.report(Measure.PER_PARTITION, 1e6 * cost.seconds() / (3000 * times));
  }
}
