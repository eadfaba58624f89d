package dev.odradek.server.lab.failure;

import static dev.odradek.server.lab.failure.Failures.each;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.AddPartitionsToTxnRequest;
import dev.odradek.protocol.message.AddPartitionsToTxnResponse;
import dev.odradek.protocol.message.AddPartitionsToTxnResponse.AddPartitionsToTxnPartitionResult;
import dev.odradek.protocol.message.AddPartitionsToTxnResponse.AddPartitionsToTxnTopicResult;
import dev.odradek.protocol.message.DescribeTransactionsRequest;
import dev.odradek.protocol.message.DescribeTransactionsResponse;
import dev.odradek.protocol.message.TxnOffsetCommitRequest;
import dev.odradek.protocol.message.TxnOffsetCommitResponse;
import dev.odradek.protocol.message.TxnOffsetCommitResponse.TxnOffsetCommitResponsePartition;
import dev.odradek.protocol.message.TxnOffsetCommitResponse.TxnOffsetCommitResponseTopic;
import dev.odradek.protocol.message.WriteTxnMarkersRequest;
import dev.odradek.protocol.message.WriteTxnMarkersRequest.WritableTxnMarkerTopic;
import dev.odradek.protocol.message.WriteTxnMarkersResponse;
import dev.odradek.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerPartitionResult;
import dev.odradek.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerResult;
import dev.odradek.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerTopicResult;

/** For the APIs of transactions. */
record TransactionFailures(ErrorCode error) {
  AddPartitionsToTxnResponse of(AddPartitionsToTxnRequest request) {
    return new AddPartitionsToTxnResponse()
        .errorCode(error)
        .resultsByTopicV3AndBelow(
            each(
                request.v3AndBelowTopics(),
                topic ->
                    new AddPartitionsToTxnTopicResult()
                        .name(topic.name())
                        .resultsByPartition(
                            each(
                                topic.partitions(),
                                index ->
                                    new AddPartitionsToTxnPartitionResult()
                                        .partitionIndex(index)
                                        .partitionErrorCode(error)))));
  }

  TxnOffsetCommitResponse of(TxnOffsetCommitRequest request) {
    return new TxnOffsetCommitResponse()
        .topics(
            each(
                request.topics(),
                topic ->
                    new TxnOffsetCommitResponseTopic()
                        .name(topic.name())
                        .topicId(topic.topicId())
                        .partitions(
                            each(
                                topic.partitions(),
                                partition ->
                                    new TxnOffsetCommitResponsePartition()
                                        .partitionIndex(partition.partitionIndex())
                                        .errorCode(error)))));
  }

  WriteTxnMarkersResponse of(WriteTxnMarkersRequest request) {
    return new WriteTxnMarkersResponse()
        .markers(
            each(
                request.markers(),
                marker ->
                    new WritableTxnMarkerResult()
                        .producerId(marker.producerId())
                        .topics(each(marker.topics(), this::of))));
  }

  private WritableTxnMarkerTopicResult of(WritableTxnMarkerTopic topic) {
    return new WritableTxnMarkerTopicResult()
        .name(topic.name())
        .partitions(
            each(
                topic.partitionIndexes(),
                index ->
                    new WritableTxnMarkerPartitionResult().partitionIndex(index).errorCode(error)));
  }

  DescribeTransactionsResponse of(DescribeTransactionsRequest request) {
    return new DescribeTransactionsResponse()
        .transactionStates(
            each(
                request.transactionalIds(),
                id ->
                    new DescribeTransactionsResponse.TransactionState()
                        .transactionalId(id)
                        .errorCode(error)));
  }
}
