package dev.odradek.assurance.differential;

import static dev.odradek.compat.WireShareMember.ACCEPT;
import static dev.odradek.compat.WireShareMember.GAP;
import static dev.odradek.compat.WireShareMember.REJECT;
import static dev.odradek.compat.WireShareMember.RELEASE;
import static dev.odradek.compat.WireShareMember.RENEW;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNullElseGet;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ShareAcknowledgeRequest;
import dev.odradek.protocol.message.ShareAcknowledgeResponse;
import dev.odradek.protocol.message.ShareFetchRequest;
import dev.odradek.protocol.message.ShareFetchRequest.AcknowledgementBatch;
import dev.odradek.protocol.message.ShareFetchRequest.FetchPartition;
import dev.odradek.protocol.message.ShareFetchRequest.FetchTopic;
import dev.odradek.protocol.message.ShareFetchResponse;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/**
 * Generates the fetches and acknowledgements of two share sessions. Both read one partition,
 * because a broker is free in how it divides a fetch's limits among several.
 */
final class ShareSessionRequests {
  /**
   * Apache Kafka frees the records of a closed session after its response, and within this time.
   */
  private static final int WAIT_MS = 100;

  private static final int LOAD_WAIT_MS = 500;

  private static final class Session {
    final String memberId;
    final Deque<ShareFetchResponse.AcquiredRecords> held = new ArrayDeque<>();
    int epoch;

    Session(String memberId) {
      this.memberId = memberId;
    }

    void onResponse(String sender, int sentEpoch, ErrorCode error) {
      if (error == NONE && memberId.equals(sender)) {
        epoch = sentEpoch + 1;
      } else if (error == ErrorCode.SHARE_SESSION_NOT_FOUND) {
        epoch = 0;
      }
    }
  }

  private final EpisodeContext context;
  private final List<Session> sessions = List.of(new Session("ann"), new Session("bob"));

  ShareSessionRequests(EpisodeContext context) {
    this.context = context;
  }

  /** Apache Kafka reads a partition's delivery state during the first fetch, which this is. */
  GeneratedRequest load() {
    return GeneratedRequest.of(
        fetchOf("loader", List.of(new FetchPartition(), new FetchPartition().partitionIndex(1)))
            .maxWaitMs(LOAD_WAIT_MS));
  }

  private ShareFetchRequest fetchOf(String memberId, List<FetchPartition> partitions) {
    return new ShareFetchRequest()
        .groupId(context.mainGroup())
        .memberId(memberId)
        .maxWaitMs(WAIT_MS)
        .minBytes(1)
        .maxRecords(context.any(1, 2, 500))
        .batchSize(500)
        .shareAcquireMode(context.any(0, 1).byteValue())
        .topics(List.of(new FetchTopic().topicId(topicId()).partitions(partitions)));
  }

  private Uuid topicId() {
    return context.idOf(context.topics().get(0));
  }

  GeneratedRequest fetch(int version) {
    Session session = context.pick(sessions);
    boolean isRenewal = version >= 2 && session.epoch > 0 && context.oneIn(10);
    var partition = new FetchPartition();
    if (isRenewal || (session.epoch > 0 && !session.held.isEmpty() && context.oneIn(2))) {
      partition.acknowledgementBatches(List.of(acknowledgement(session, isRenewal)));
    }
    var request = fetchOf(session.memberId, List.of(partition)).shareSessionEpoch(session.epoch);
    if (isRenewal) {
      request.isRenewAck(true).maxWaitMs(0).minBytes(0).maxBytes(0).maxRecords(0).batchSize(0);
    }
    return GeneratedRequest.of(
        request,
        ShareFetchResponse.class,
        response -> {
          session.onResponse(request.memberId(), request.shareSessionEpoch(), response.errorCode());
          response.responses().stream()
              .flatMap(topic -> topic.partitions().stream())
              .forEach(each -> session.held.addAll(each.acquiredRecords()));
        });
  }

  GeneratedRequest acknowledge(int version) {
    Session session = context.pick(sessions);
    boolean isRenewal = version >= 2 && context.oneIn(6);
    AcknowledgementBatch batch = acknowledgement(session, isRenewal);
    var partition =
        new ShareAcknowledgeRequest.AcknowledgePartition()
            .acknowledgementBatches(
                List.of(
                    new ShareAcknowledgeRequest.AcknowledgementBatch()
                        .firstOffset(batch.firstOffset())
                        .lastOffset(batch.lastOffset())
                        .acknowledgeTypes(batch.acknowledgeTypes())));
    var request =
        new ShareAcknowledgeRequest()
            .groupId(context.mainGroup())
            .memberId(session.memberId)
            .shareSessionEpoch(context.oneIn(10) ? -1 : session.epoch)
            .isRenewAck(isRenewal)
            .topics(
                List.of(
                    new ShareAcknowledgeRequest.AcknowledgeTopic()
                        .topicId(topicId())
                        .partitions(List.of(partition))));
    return GeneratedRequest.of(
        request,
        ShareAcknowledgeResponse.class,
        response ->
            session.onResponse(
                request.memberId(), request.shareSessionEpoch(), response.errorCode()));
  }

  /** Acknowledges the oldest range that the session has acquired, or else offset 0. */
  private AcknowledgementBatch acknowledgement(Session session, boolean isRenewal) {
    var range =
        requireNonNullElseGet(
            isRenewal ? session.held.peek() : session.held.poll(),
            ShareFetchResponse.AcquiredRecords::new);
    return new AcknowledgementBatch()
        .firstOffset(range.firstOffset())
        .lastOffset(range.lastOffset())
        .acknowledgeTypes(
            Stream.generate(
                    () ->
                        isRenewal
                            ? RENEW
                            : context.any(ACCEPT, ACCEPT, RELEASE, RELEASE, REJECT, GAP))
                .limit(context.oneIn(2) ? 1 : range.lastOffset() - range.firstOffset() + 1)
                .map(Integer::byteValue)
                .toList());
  }
}
