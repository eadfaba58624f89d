package dev.odradek.server.lab.failure;

import static dev.odradek.server.lab.failure.Failures.each;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.AlterReplicaLogDirsRequest;
import dev.odradek.protocol.message.AlterReplicaLogDirsResponse;
import dev.odradek.protocol.message.AlterReplicaLogDirsResponse.AlterReplicaLogDirPartitionResult;
import dev.odradek.protocol.message.AlterReplicaLogDirsResponse.AlterReplicaLogDirTopicResult;
import dev.odradek.protocol.message.DeleteRecordsRequest;
import dev.odradek.protocol.message.DeleteRecordsResponse;
import dev.odradek.protocol.message.DeleteRecordsResponse.DeleteRecordsPartitionResult;
import dev.odradek.protocol.message.DeleteRecordsResponse.DeleteRecordsTopicResult;
import dev.odradek.protocol.message.DescribeProducersRequest;
import dev.odradek.protocol.message.DescribeProducersResponse;
import dev.odradek.protocol.message.DescribeProducersResponse.PartitionResponse;
import dev.odradek.protocol.message.DescribeProducersResponse.TopicResponse;
import dev.odradek.protocol.message.ElectLeadersRequest;
import dev.odradek.protocol.message.ElectLeadersResponse;
import dev.odradek.protocol.message.ElectLeadersResponse.PartitionResult;
import dev.odradek.protocol.message.ElectLeadersResponse.ReplicaElectionResult;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.FetchResponse.FetchableTopicResponse;
import dev.odradek.protocol.message.ListOffsetsRequest;
import dev.odradek.protocol.message.ListOffsetsResponse;
import dev.odradek.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import dev.odradek.protocol.message.ListOffsetsResponse.ListOffsetsTopicResponse;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest;
import dev.odradek.protocol.message.OffsetForLeaderEpochResponse;
import dev.odradek.protocol.message.OffsetForLeaderEpochResponse.OffsetForLeaderTopicResult;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.message.ProduceResponse;
import dev.odradek.protocol.message.ProduceResponse.PartitionProduceResponse;
import dev.odradek.protocol.message.ProduceResponse.TopicProduceResponse;

/** For the APIs that ask something of each of some partitions. */
record PartitionFailures(ErrorCode error) {
  ProduceResponse of(ProduceRequest request) {
    return new ProduceResponse()
        .responses(
            each(
                request.topicData(),
                topic ->
                    new TopicProduceResponse()
                        .name(topic.name())
                        .topicId(topic.topicId())
                        .partitionResponses(
                            each(
                                topic.partitionData(),
                                partition ->
                                    new PartitionProduceResponse()
                                        .index(partition.index())
                                        .baseOffset(-1)
                                        .errorCode(error)))));
  }

  FetchResponse of(FetchRequest request) {
    return new FetchResponse()
        .responses(
            each(
                request.topics(),
                topic ->
                    new FetchableTopicResponse()
                        .topic(topic.topic())
                        .topicId(topic.topicId())
                        .partitions(
                            each(
                                topic.partitions(),
                                partition ->
                                    new FetchResponse.PartitionData()
                                        .partitionIndex(partition.partition())
                                        .highWatermark(-1)
                                        .errorCode(error)))));
  }

  ListOffsetsResponse of(ListOffsetsRequest request) {
    return new ListOffsetsResponse()
        .topics(
            each(
                request.topics(),
                topic ->
                    new ListOffsetsTopicResponse()
                        .name(topic.name())
                        .partitions(
                            each(
                                topic.partitions(),
                                partition ->
                                    new ListOffsetsPartitionResponse()
                                        .partitionIndex(partition.partitionIndex())
                                        .errorCode(error)))));
  }

  OffsetForLeaderEpochResponse of(OffsetForLeaderEpochRequest request) {
    return new OffsetForLeaderEpochResponse()
        .topics(
            each(
                request.topics(),
                topic ->
                    new OffsetForLeaderTopicResult()
                        .topic(topic.topic())
                        .partitions(
                            each(
                                topic.partitions(),
                                partition ->
                                    new OffsetForLeaderEpochResponse.EpochEndOffset()
                                        .partition(partition.partition())
                                        .errorCode(error)))));
  }

  DeleteRecordsResponse of(DeleteRecordsRequest request) {
    return new DeleteRecordsResponse()
        .topics(
            each(
                request.topics(),
                topic ->
                    new DeleteRecordsTopicResult()
                        .name(topic.name())
                        .partitions(
                            each(
                                topic.partitions(),
                                partition ->
                                    new DeleteRecordsPartitionResult()
                                        .partitionIndex(partition.partitionIndex())
                                        .lowWatermark(-1)
                                        .errorCode(error)))));
  }

  DescribeProducersResponse of(DescribeProducersRequest request) {
    return new DescribeProducersResponse()
        .topics(
            each(
                request.topics(),
                topic ->
                    new TopicResponse()
                        .name(topic.name())
                        .partitions(
                            each(
                                topic.partitionIndexes(),
                                index ->
                                    new PartitionResponse()
                                        .partitionIndex(index)
                                        .errorCode(error)))));
  }

  AlterReplicaLogDirsResponse of(AlterReplicaLogDirsRequest request) {
    var topics = request.dirs().stream().flatMap(dir -> dir.topics().stream()).toList();
    return new AlterReplicaLogDirsResponse()
        .results(
            each(
                topics,
                topic ->
                    new AlterReplicaLogDirTopicResult()
                        .topicName(topic.name())
                        .partitions(
                            each(
                                topic.partitions(),
                                index ->
                                    new AlterReplicaLogDirPartitionResult()
                                        .partitionIndex(index)
                                        .errorCode(error)))));
  }

  ElectLeadersResponse of(ElectLeadersRequest request) {
    return new ElectLeadersResponse()
        .errorCode(error)
        .replicaElectionResults(
            each(
                request.topicPartitions(),
                topic ->
                    new ReplicaElectionResult()
                        .topic(topic.topic())
                        .partitionResult(
                            each(
                                topic.partitions(),
                                index ->
                                    new PartitionResult().partitionId(index).errorCode(error)))));
  }
}
