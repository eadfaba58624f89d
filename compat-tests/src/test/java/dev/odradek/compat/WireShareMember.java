package dev.odradek.compat;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ShareAcknowledgeRequest;
import dev.odradek.protocol.message.ShareAcknowledgeResponse;
import dev.odradek.protocol.message.ShareFetchRequest;
import dev.odradek.protocol.message.ShareFetchResponse;
import dev.odradek.protocol.message.ShareGroupHeartbeatRequest;
import dev.odradek.protocol.message.ShareGroupHeartbeatResponse;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A member of a share group that sends raw requests about partition 0 of one topic, over the
 * topic's connection.
 */
public final class WireShareMember {
  public static final int GAP = 0;
  public static final int ACCEPT = 1;
  public static final int RELEASE = 2;
  public static final int REJECT = 3;
  public static final int RENEW = 4;

  public final String id = Uuid.random().toString();
  public final WireTopic topic;
  public final String group;
  public int memberEpoch;
  public int sessionEpoch;
  public List<Integer> partitions = List.of();

  public WireShareMember(WireTopic topic, String group) {
    this.topic = topic;
    this.group = group;
  }

  public ShareGroupHeartbeatRequest heartbeatRequest() {
    return new ShareGroupHeartbeatRequest()
        .groupId(group)
        .memberId(id)
        .memberEpoch(memberEpoch)
        .subscribedTopicNames(memberEpoch == 0 ? List.of(topic.name()) : null);
  }

  public ShareGroupHeartbeatResponse send(ShareGroupHeartbeatRequest request) {
    var response = topic.wire().send(request).receive(ShareGroupHeartbeatResponse.class);
    if (response.errorCode() == NONE) {
      memberEpoch = response.memberEpoch();
    }
    if (response.assignment() != null) {
      partitions =
          response.assignment().topicPartitions().stream()
              .flatMap(each -> each.partitions().stream())
              .sorted()
              .toList();
    }
    return response;
  }

  /** Joins at the connected broker, which has to be the coordinator, and waits for a partition. */
  public WireShareMember join() {
    new WireClassicMember(topic.wire(), group).findCoordinator();
    BrokerTestBase.eventually()
        .until(() -> send(heartbeatRequest()).errorCode() == NONE && !partitions.isEmpty());
    return this;
  }

  /** Ends the session, if there is one, and leaves the group. */
  public void leave() {
    if (sessionEpoch > 0) {
      assertThat(send(acknowledgeRequest().shareSessionEpoch(-1)).errorCode()).isEqualTo(NONE);
    }
    assertThat(send(heartbeatRequest().memberEpoch(-1)).errorCode()).isEqualTo(NONE);
  }

  /** Builds a fetch that never passes its number of records. */
  public ShareFetchRequest fetchRequest(int maxRecords) {
    return new ShareFetchRequest()
        .groupId(group)
        .memberId(id)
        .shareSessionEpoch(sessionEpoch)
        .maxWaitMs(20)
        .minBytes(1)
        .maxRecords(maxRecords)
        .batchSize(maxRecords)
        .shareAcquireMode((byte) 1)
        .topics(
            List.of(
                new ShareFetchRequest.FetchTopic()
                    .topicId(topic.id())
                    .partitions(List.of(new ShareFetchRequest.FetchPartition()))));
  }

  public static ShareFetchRequest withAcknowledgement(
      ShareFetchRequest request, long first, long last, int type) {
    request
        .topics()
        .get(0)
        .partitions()
        .get(0)
        .acknowledgementBatches(
            List.of(
                new ShareFetchRequest.AcknowledgementBatch()
                    .firstOffset(first)
                    .lastOffset(last)
                    .acknowledgeTypes(List.of((byte) type))));
    return request;
  }

  public ShareFetchResponse send(ShareFetchRequest request) {
    topic.wire().send(request);
    return fetched();
  }

  public ShareFetchResponse fetched() {
    var response = topic.wire().receive(ShareFetchResponse.class);
    sessionEpoch += response.errorCode() == NONE ? 1 : 0;
    return response;
  }

  /** Returns the acquired ranges, each as in {@code 0-4#1}, which ends with the delivery count. */
  public static String acquired(ShareFetchResponse response) {
    assertThat(response.errorCode()).as(response.errorMessage()).isEqualTo(NONE);
    return response.responses().stream()
        .flatMap(each -> each.partitions().stream())
        .flatMap(each -> each.acquiredRecords().stream())
        .map(each -> each.firstOffset() + "-" + each.lastOffset() + "#" + each.deliveryCount())
        .collect(joining(" "));
  }

  /** Fetches once, and returns what it has {@linkplain #acquired acquired}. */
  public String fetch(int maxRecords) {
    return acquired(send(fetchRequest(maxRecords)));
  }

  /** Fetches until it has acquired something. */
  public String acquire(int maxRecords) {
    return BrokerTestBase.eventually().until(() -> fetch(maxRecords), ranges -> !ranges.isEmpty());
  }

  public ShareAcknowledgeRequest acknowledgeRequest() {
    return new ShareAcknowledgeRequest()
        .groupId(group)
        .memberId(id)
        .shareSessionEpoch(sessionEpoch);
  }

  /** Builds a request with one type for all of the offsets, or one for each. */
  public ShareAcknowledgeRequest acknowledgeRequest(long first, long last, int... types) {
    var batch =
        new ShareAcknowledgeRequest.AcknowledgementBatch()
            .firstOffset(first)
            .lastOffset(last)
            .acknowledgeTypes(IntStream.of(types).mapToObj(type -> (byte) type).toList());
    return acknowledgeRequest()
        .isRenewAck(IntStream.of(types).anyMatch(type -> type == RENEW))
        .topics(
            List.of(
                new ShareAcknowledgeRequest.AcknowledgeTopic()
                    .topicId(topic.id())
                    .partitions(
                        List.of(
                            new ShareAcknowledgeRequest.AcknowledgePartition()
                                .acknowledgementBatches(List.of(batch))))));
  }

  public ShareAcknowledgeResponse send(ShareAcknowledgeRequest request) {
    var response = topic.wire().send(request).receive(ShareAcknowledgeResponse.class);
    if (response.errorCode() == NONE) {
      sessionEpoch = request.shareSessionEpoch() + 1;
    }
    return response;
  }

  /** Returns the request's error or else the partition's. */
  public ErrorCode acknowledge(long first, long last, int... types) {
    var response = send(acknowledgeRequest(first, last, types));
    return response.errorCode() != NONE
        ? response.errorCode()
        : response.responses().get(0).partitions().get(0).errorCode();
  }
}
