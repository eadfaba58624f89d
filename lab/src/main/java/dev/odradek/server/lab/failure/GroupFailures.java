package dev.odradek.server.lab.failure;

import static dev.odradek.server.lab.failure.Failures.each;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ConsumerGroupDescribeRequest;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.DeleteGroupsRequest;
import dev.odradek.protocol.message.DeleteGroupsResponse;
import dev.odradek.protocol.message.DeleteGroupsResponse.DeletableGroupResult;
import dev.odradek.protocol.message.DescribeGroupsRequest;
import dev.odradek.protocol.message.DescribeGroupsResponse;
import dev.odradek.protocol.message.FindCoordinatorRequest;
import dev.odradek.protocol.message.FindCoordinatorResponse;
import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.OffsetCommitResponse;
import dev.odradek.protocol.message.OffsetCommitResponse.OffsetCommitResponsePartition;
import dev.odradek.protocol.message.OffsetCommitResponse.OffsetCommitResponseTopic;
import dev.odradek.protocol.message.OffsetFetchRequest;
import dev.odradek.protocol.message.OffsetFetchResponse;
import dev.odradek.protocol.message.OffsetFetchResponse.OffsetFetchResponseGroup;
import dev.odradek.protocol.message.OffsetFetchResponse.OffsetFetchResponsePartition;
import dev.odradek.protocol.message.OffsetFetchResponse.OffsetFetchResponseTopic;

/** For the APIs of groups. A field that the request's version lacks is empty, and is not sent. */
record GroupFailures(ErrorCode error) {
  FindCoordinatorResponse of(FindCoordinatorRequest request) {
    return new FindCoordinatorResponse()
        .nodeId(-1)
        .port(-1)
        .errorCode(error)
        .coordinators(
            each(
                request.coordinatorKeys(),
                key ->
                    new FindCoordinatorResponse.Coordinator()
                        .key(key)
                        .nodeId(-1)
                        .port(-1)
                        .errorCode(error)));
  }

  OffsetCommitResponse of(OffsetCommitRequest request) {
    return new OffsetCommitResponse()
        .topics(
            each(
                request.topics(),
                topic ->
                    new OffsetCommitResponseTopic()
                        .name(topic.name())
                        .topicId(topic.topicId())
                        .partitions(
                            each(
                                topic.partitions(),
                                partition ->
                                    new OffsetCommitResponsePartition()
                                        .partitionIndex(partition.partitionIndex())
                                        .errorCode(error)))));
  }

  OffsetFetchResponse of(OffsetFetchRequest request) {
    return new OffsetFetchResponse()
        .errorCode(error)
        .groups(
            each(
                request.groups(),
                group -> new OffsetFetchResponseGroup().groupId(group.groupId()).errorCode(error)))
        .topics(
            each(
                request.topics(),
                topic ->
                    new OffsetFetchResponseTopic()
                        .name(topic.name())
                        .partitions(
                            each(
                                topic.partitionIndexes(),
                                index ->
                                    new OffsetFetchResponsePartition()
                                        .partitionIndex(index)
                                        .committedOffset(-1)
                                        .errorCode(error)))));
  }

  DescribeGroupsResponse of(DescribeGroupsRequest request) {
    return new DescribeGroupsResponse()
        .groups(
            each(
                request.groups(),
                id -> new DescribeGroupsResponse.DescribedGroup().groupId(id).errorCode(error)));
  }

  ConsumerGroupDescribeResponse of(ConsumerGroupDescribeRequest request) {
    return new ConsumerGroupDescribeResponse()
        .groups(
            each(
                request.groupIds(),
                id ->
                    new ConsumerGroupDescribeResponse.DescribedGroup()
                        .groupId(id)
                        .errorCode(error)));
  }

  DeleteGroupsResponse of(DeleteGroupsRequest request) {
    return new DeleteGroupsResponse()
        .results(
            each(
                request.groupsNames(),
                id -> new DeletableGroupResult().groupId(id).errorCode(error)));
  }
}
