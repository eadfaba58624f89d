package dev.odradek.compat;

import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.CreateTopicsRequest;
import dev.odradek.protocol.message.CreateTopicsRequest.CreatableTopic;
import dev.odradek.protocol.message.CreateTopicsRequest.CreatableTopicConfig;
import dev.odradek.protocol.message.CreateTopicsResponse;
import dev.odradek.protocol.message.CreateTopicsResponse.CreatableTopicResult;
import dev.odradek.protocol.message.DeleteRecordsRequest;
import dev.odradek.protocol.message.DeleteRecordsResponse;
import dev.odradek.protocol.message.DeleteTopicsRequest;
import dev.odradek.protocol.message.DeleteTopicsRequest.DeleteTopicState;
import dev.odradek.protocol.message.DeleteTopicsResponse;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchRequest.FetchPartition;
import dev.odradek.protocol.message.FetchRequest.FetchTopic;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.FetchResponse.PartitionData;
import dev.odradek.protocol.message.InitProducerIdRequest;
import dev.odradek.protocol.message.InitProducerIdResponse;
import dev.odradek.protocol.message.ListOffsetsRequest;
import dev.odradek.protocol.message.ListOffsetsRequest.ListOffsetsPartition;
import dev.odradek.protocol.message.ListOffsetsRequest.ListOffsetsTopic;
import dev.odradek.protocol.message.ListOffsetsResponse;
import dev.odradek.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataRequest.MetadataRequestTopic;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest.OffsetForLeaderPartition;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest.OffsetForLeaderTopic;
import dev.odradek.protocol.message.OffsetForLeaderEpochResponse;
import dev.odradek.protocol.message.OffsetForLeaderEpochResponse.EpochEndOffset;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.message.ProduceRequest.PartitionProduceData;
import dev.odradek.protocol.message.ProduceRequest.TopicProduceData;
import dev.odradek.protocol.message.ProduceResponse;
import dev.odradek.protocol.message.ProduceResponse.PartitionProduceResponse;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.wire.BufferedRecords;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sends raw requests about one topic. A request is about partition 0 unless it names another. */
public record WireTopic(WireClient wire, String name, Uuid id) {
  /**
   * A timeout longer than any test, so that a response proves that the wait ended for another
   * reason.
   */
  public static final int FOREVER_MS = Integer.MAX_VALUE;

  public static CreateTopicsRequest createRequest(
      String name, int partitions, String... overrides) {
    List<CreatableTopicConfig> configs =
        Stream.of(overrides)
            .map(pair -> pair.split("=", 2))
            .map(pair -> new CreatableTopicConfig().name(pair[0]).value(pair[1]))
            .toList();
    return new CreateTopicsRequest()
        .topics(
            List.of(
                new CreatableTopic()
                    .name(name)
                    .numPartitions(partitions)
                    .replicationFactor((short) 1)
                    .configs(configs)));
  }

  /** Builds a CreateTopics request that lists the replicas of each partition. */
  public static CreateTopicsRequest createRequest(
      String name, List<List<Integer>> replicas, String... overrides) {
    CreateTopicsRequest request = createRequest(name, -1, overrides);
    request
        .topics()
        .get(0)
        .replicationFactor((short) -1)
        .assignments(
            IntStream.range(0, replicas.size())
                .mapToObj(
                    index ->
                        new CreateTopicsRequest.CreatableReplicaAssignment()
                            .partitionIndex(index)
                            .brokerIds(replicas.get(index)))
                .toList());
    return request;
  }

  /** Creates a topic whose partitions the connected broker leads and all other brokers follow. */
  public static WireTopic create(
      WireClient wire, String name, int partitions, String... overrides) {
    List<Integer> brokers =
        Stream.concat(
                Stream.of(wire.brokerId()),
                wire.metadata().brokers().stream().map(broker -> broker.nodeId()))
            .distinct()
            .toList();
    return create(wire, createRequest(name, Collections.nCopies(partitions, brokers), overrides));
  }

  public static WireTopic create(WireClient wire, CreateTopicsRequest request) {
    CreatableTopicResult result =
        wire.send(request).receive(CreateTopicsResponse.class).topics().get(0);
    assertThat(result.errorCode()).as(result.errorMessage()).isEqualTo(NONE);
    var topic = new WireTopic(wire, result.name(), result.topicId());
    IntStream.range(0, result.numPartitions())
        .forEach(
            index ->
                BrokerTestBase.eventually()
                    .until(() -> topic.fetch(position(index, 0)).get(0).errorCode() == NONE));
    return topic;
  }

  public WireTopic over(WireClient other) {
    return new WireTopic(other, name, id);
  }

  public ErrorCode delete() {
    var request =
        new DeleteTopicsRequest()
            .timeoutMs(30_000)
            .topics(List.of(new DeleteTopicState().name(name)));
    return wire.send(request).receive(DeleteTopicsResponse.class).responses().get(0).errorCode();
  }

  public MetadataRequest metadataRequest() {
    return new MetadataRequest().topics(List.of(new MetadataRequestTopic().name(name)));
  }

  /** Builds a Produce request with acks=all, in which batch i goes to partition i. */
  public ProduceRequest produceRequest(TestBatch... batches) {
    List<PartitionProduceData> partitions =
        IntStream.range(0, batches.length)
            .mapToObj(
                index ->
                    new PartitionProduceData()
                        .index(index)
                        .records(new BufferedRecords(batches[index].bytes())))
            .toList();
    return new ProduceRequest()
        .acks((short) -1)
        .timeoutMs(FOREVER_MS)
        .topicData(
            List.of(new TopicProduceData().name(name).topicId(id).partitionData(partitions)));
  }

  public List<PartitionProduceResponse> produced() {
    return wire.receive(ProduceResponse.class).responses().get(0).partitionResponses().stream()
        .sorted(Comparator.comparing(PartitionProduceResponse::index))
        .toList();
  }

  public PartitionProduceResponse produce(ProduceRequest request, int version) {
    wire.send(request, version);
    return produced().get(0);
  }

  public PartitionProduceResponse produce(TestBatch... batches) {
    return produce(produceRequest(batches), ApiKey.PRODUCE.highestVersion());
  }

  /** Produces each value as a batch of its own. */
  public WireTopic append(String... values) {
    Stream.of(values)
        .forEach(value -> assertThat(produce(TestBatch.of(value)).errorCode()).isEqualTo(NONE));
    return this;
  }

  public static FetchPartition position(int partition, long offset) {
    return new FetchPartition()
        .partition(partition)
        .fetchOffset(offset)
        .partitionMaxBytes(50 << 20);
  }

  public FetchRequest fetchRequest(FetchPartition... partitions) {
    return new FetchRequest()
        .minBytes(1)
        .topics(
            partitions.length == 0
                ? List.of()
                : List.of(
                    new FetchTopic().topic(name).topicId(id).partitions(List.of(partitions))));
  }

  public static List<PartitionData> partitionsOf(FetchResponse response) {
    return response.responses().stream().flatMap(topic -> topic.partitions().stream()).toList();
  }

  public List<PartitionData> fetched() {
    return partitionsOf(wire.receive(FetchResponse.class));
  }

  public List<PartitionData> fetch(FetchPartition... partitions) {
    wire.send(fetchRequest(partitions));
    return fetched();
  }

  public List<String> values() {
    List<String> values = new ArrayList<>();
    for (long end = endOffset(); values.size() < end; ) {
      List<String> more = TestBatch.values(fetch(position(0, values.size())).get(0).records());
      assertThat(more).as("records from offset %d", values.size()).isNotEmpty();
      values.addAll(more);
    }
    return values;
  }

  public long lastStableOffset() {
    return wire.send(
            offsetsRequest(new ListOffsetsPartition().timestamp(-1)).isolationLevel((byte) 1))
        .receive(ListOffsetsResponse.class)
        .topics()
        .get(0)
        .partitions()
        .get(0)
        .offset();
  }

  public PartitionData fetchCommitted(FetchPartition position) {
    wire.send(fetchRequest(position).isolationLevel((byte) 1));
    return fetched().get(0);
  }

  public ListOffsetsRequest offsetsRequest(ListOffsetsPartition... partitions) {
    return new ListOffsetsRequest()
        .replicaId(-1)
        .timeoutMs(30_000)
        .topics(List.of(new ListOffsetsTopic().name(name).partitions(List.of(partitions))));
  }

  public ListOffsetsPartitionResponse offset(ListOffsetsPartition partition, int version) {
    return wire.send(offsetsRequest(partition), version)
        .receive(ListOffsetsResponse.class)
        .topics()
        .get(0)
        .partitions()
        .get(0);
  }

  public ListOffsetsPartitionResponse offsetAt(long time) {
    return offset(new ListOffsetsPartition().timestamp(time), ApiKey.LIST_OFFSETS.highestVersion());
  }

  public long endOffset() {
    return offsetAt(-1).offset();
  }

  public EpochEndOffset endOffsetForEpoch(int epoch, int currentEpoch) {
    var request =
        new OffsetForLeaderEpochRequest()
            .replicaId(-1)
            .topics(
                List.of(
                    new OffsetForLeaderTopic()
                        .topic(name)
                        .partitions(
                            List.of(
                                new OffsetForLeaderPartition()
                                    .leaderEpoch(epoch)
                                    .currentLeaderEpoch(currentEpoch)))));
    return wire.send(request)
        .receive(OffsetForLeaderEpochResponse.class)
        .topics()
        .get(0)
        .partitions()
        .get(0);
  }

  public DeleteRecordsResponse.DeleteRecordsPartitionResult deleteRecordsBefore(
      long offset, int version) {
    var request =
        new DeleteRecordsRequest()
            .timeoutMs(30_000)
            .topics(
                List.of(
                    new DeleteRecordsRequest.DeleteRecordsTopic()
                        .name(name)
                        .partitions(
                            List.of(
                                new DeleteRecordsRequest.DeleteRecordsPartition()
                                    .offset(offset)))));
    return wire.send(request, version)
        .receive(DeleteRecordsResponse.class)
        .topics()
        .get(0)
        .partitions()
        .get(0);
  }

  /** Returns all batches from the log start offset to the high watermark. */
  public List<BatchView> batches() {
    List<BatchView> batches = new ArrayList<>();
    for (long offset = offsetAt(-2).offset(), end = endOffset();
        offset < end;
        offset = batches.get(batches.size() - 1).lastOffset() + 1) {
      List<BatchView> more = TestBatch.batchesIn(fetch(position(0, offset)).get(0).records());
      assertThat(more).as("batches from offset %d", offset).isNotEmpty();
      batches.addAll(more);
    }
    return batches;
  }

  /** Returns each record in the form that {@link TestBatch#keyed} takes. */
  public List<String> keyedRecords() {
    return batches().stream().flatMap(batch -> TestBatch.keyedRecords(batch).stream()).toList();
  }

  public long newProducerId() {
    var request = new InitProducerIdRequest().transactionalId(null);
    return BrokerTestBase.eventually()
        .until(
            () -> wire.send(request).receive(InitProducerIdResponse.class),
            answer -> answer.errorCode() == NONE)
        .producerId();
  }
}
