package dev.odradek.server.api.fetch;

import static dev.odradek.protocol.ErrorCode.FETCH_SESSION_TOPIC_ID_ERROR;
import static dev.odradek.protocol.ErrorCode.INVALID_FETCH_SESSION_EPOCH;
import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchRequest.ForgottenTopic;
import dev.odradek.replica.read.LogReadResult;
import dev.odradek.server.api.fetch.RequestedPartition.PartitionKey;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one client is reading and what it was last told, so that neither is sent again (KIP-227).
 */
final class FetchSession {
  private record Offsets(long highWatermark, long lastStableOffset, long logStartOffset) {}

  private final int id;
  private final boolean usesTopicIds;
  private final Map<PartitionKey, RequestedPartition> partitions = new LinkedHashMap<>();
  private final Map<PartitionKey, Offsets> lastSent = new HashMap<>();
  private int nextEpoch;

  FetchSession(int id, boolean usesTopicIds) {
    this.id = id;
    this.usesTopicIds = usesTopicIds;
  }

  int id() {
    return id;
  }

  /** Takes in what a request adds, moves and forgets, unless it is out of step. */
  synchronized ErrorCode update(FetchRequest request, boolean hasTopicIds) {
    if (request.sessionEpoch() != nextEpoch) {
      return INVALID_FETCH_SESSION_EPOCH;
    }
    if (hasTopicIds != usesTopicIds) {
      return FETCH_SESSION_TOPIC_ID_ERROR;
    }
    nextEpoch = nextEpoch == Integer.MAX_VALUE ? 1 : nextEpoch + 1;
    partitions.putAll(RequestedPartition.allIn(request));
    for (ForgottenTopic topic : request.forgottenTopicsData()) {
      for (int partition : topic.partitions()) {
        var key = new PartitionKey(topic.topic(), topic.topicId(), partition);
        partitions.remove(key);
        lastSent.remove(key);
      }
    }
    return NONE;
  }

  synchronized List<RequestedPartition> partitions() {
    return List.copyOf(partitions.values());
  }

  /** Notes a partition's result, and says whether the client has to hear of it. */
  synchronized boolean updateAndCheckIfChanged(PartitionKey key, LogReadResult result) {
    boolean hasRecords = result.records().sizeBytes() > 0;
    if (!partitions.containsKey(key)) {
      return hasRecords; // A later request, on another connection, has forgotten it.
    }
    if (hasRecords && nextEpoch > 1) { // As in Kafka, turns begin after the full fetch.
      partitions.put(key, partitions.remove(key)); // To the back, or it could fill every response.
    }
    var offsets =
        new Offsets(result.highWatermark(), result.lastStableOffset(), result.logStartOffset());
    return !offsets.equals(lastSent.put(key, offsets)) || hasRecords || result.mustRespondNow();
  }
}
