package dev.odradek.server.lab.rule;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ShareAcknowledgeRequest;
import dev.odradek.protocol.message.ShareAcknowledgeResponse;
import dev.odradek.protocol.message.ShareAcknowledgeResponse.ShareAcknowledgeTopicResponse;
import dev.odradek.protocol.message.ShareFetchRequest;
import dev.odradek.protocol.message.ShareFetchResponse;
import dev.odradek.protocol.message.ShareFetchResponse.ShareFetchableTopicResponse;
import dev.odradek.protocol.wire.Records;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Fails the partitions of a ShareFetch or a ShareAcknowledge that a rule selects, with their
 * acknowledgements. The rest of the request is served, so the session's epoch moves as the client
 * expects.
 */
record ShareErrorInjector(ErrorInjector rule) {
  private static final Set<ErrorCode> WHOLE_REQUEST_ERRORS =
      Set.of(
          ErrorCode.SHARE_SESSION_NOT_FOUND,
          ErrorCode.INVALID_SHARE_SESSION_EPOCH,
          ErrorCode.SHARE_SESSION_LIMIT_REACHED,
          ErrorCode.GROUP_AUTHORIZATION_FAILED,
          ErrorCode.UNKNOWN_MEMBER_ID);

  /**
   * Returns true for an error that is about the session or the member, and never about one
   * partition.
   */
  static boolean isOfWholeRequest(ErrorCode error) {
    return WHOLE_REQUEST_ERRORS.contains(error);
  }

  CompletableFuture<ShareFetchResponse> fail(ShareFetchRequest request) {
    List<ShareFetchableTopicResponse> failed = new ArrayList<>();
    List<ShareFetchRequest.ForgottenTopic> forgotten =
        new ArrayList<>(request.forgottenTopicsData());
    for (var topic : request.topics()) {
      var chosen =
          topic.partitions().stream()
              .filter(each -> rule.covers(null, topic.topicId(), each.partitionIndex()))
              .toList();
      if (!chosen.isEmpty()) {
        topic.partitions(
            topic.partitions().stream()
                .filter(each -> !rule.covers(null, topic.topicId(), each.partitionIndex()))
                .toList());
        failed.add(
            new ShareFetchableTopicResponse()
                .topicId(topic.topicId())
                .partitions(chosen.stream().map(this::failure).toList()));
        // Left in the session, these partitions would be fetched without being named.
        forgotten.add(
            new ShareFetchRequest.ForgottenTopic()
                .topicId(topic.topicId())
                .partitions(chosen.stream().map(each -> each.partitionIndex()).toList()));
      }
    }
    if (failed.isEmpty()) {
      request.maxRecords(0); // The whole request fails, so it must acquire nothing.
    }
    return rule.route()
        .handle(rule.context(), request.forgottenTopicsData(forgotten).maxWaitMs(0))
        .thenApply(
            response -> {
              var served = (ShareFetchResponse) response;
              return failed.isEmpty()
                  ? served.errorCode(rule.error())
                  : served.responses(
                      Stream.concat(failed.stream(), served.responses().stream()).toList());
            });
  }

  private ShareFetchResponse.PartitionData failure(ShareFetchRequest.FetchPartition requested) {
    var partition =
        new ShareFetchResponse.PartitionData()
            .partitionIndex(requested.partitionIndex())
            .errorCode(rule.error())
            .acknowledgeErrorCode(
                requested.acknowledgementBatches().isEmpty() ? ErrorCode.NONE : rule.error())
            .records(Records.EMPTY);
    partition.currentLeader().leaderId(-1).leaderEpoch(-1);
    return partition;
  }

  CompletableFuture<ShareAcknowledgeResponse> fail(ShareAcknowledgeRequest request) {
    List<ShareAcknowledgeTopicResponse> failed = new ArrayList<>();
    for (var topic : request.topics()) {
      var chosen =
          topic.partitions().stream()
              .filter(each -> rule.covers(null, topic.topicId(), each.partitionIndex()))
              .map(this::failure)
              .toList();
      if (!chosen.isEmpty()) {
        topic.partitions(
            topic.partitions().stream()
                .filter(each -> !rule.covers(null, topic.topicId(), each.partitionIndex()))
                .toList());
        failed.add(new ShareAcknowledgeTopicResponse().topicId(topic.topicId()).partitions(chosen));
      }
    }
    return rule.route()
        .handle(rule.context(), request)
        .thenApply(
            response -> {
              var served = (ShareAcknowledgeResponse) response;
              return failed.isEmpty()
                  ? served.errorCode(rule.error())
                  : served.responses(
                      Stream.concat(failed.stream(), served.responses().stream()).toList());
            });
  }

  private ShareAcknowledgeResponse.PartitionData failure(
      ShareAcknowledgeRequest.AcknowledgePartition requested) {
    var partition =
        new ShareAcknowledgeResponse.PartitionData()
            .partitionIndex(requested.partitionIndex())
            .errorCode(rule.error());
    partition.currentLeader().leaderId(-1).leaderEpoch(-1);
    return partition;
  }
}
