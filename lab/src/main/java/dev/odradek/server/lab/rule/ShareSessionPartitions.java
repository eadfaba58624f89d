package dev.odradek.server.lab.rule;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.protocol.message.ShareFetchRequest;
import dev.odradek.protocol.message.ShareFetchRequest.FetchPartition;
import dev.odradek.protocol.message.ShareFetchRequest.FetchTopic;
import dev.odradek.server.request.ConnectionInfo;
import dev.odradek.server.request.RequestContext;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows which partitions the share sessions of one broker fetch. A ShareFetch names only those
 * that are new or have acknowledgements, so a rule for a topic could not be matched against it.
 */
public final class ShareSessionPartitions {
  private static final int OPEN_EPOCH = 0;
  private static final int CLOSE_EPOCH = -1;

  private record Id(ConnectionInfo connection, @Nullable String group, @Nullable String member) {}

  /** Only the event loop of the session's connection uses it. */
  private static final class Session {
    final Set<PartitionId> partitions = new LinkedHashSet<>();
    Runnable cancelCloseAction = () -> {};
    boolean wasExposed;
  }

  private final Map<Id, Session> sessions = new ConcurrentHashMap<>();

  /**
   * Notes the request's changes to its session. While a rule may apply, it makes the request name
   * all the session's partitions. So it does once more afterwards, which brings back those that a
   * rule has taken out.
   */
  void follow(RequestContext context, ShareFetchRequest request, boolean mayRuleApply) {
    var id = new Id(context.connectionInfo(), request.groupId(), request.memberId());
    if (request.shareSessionEpoch() == OPEN_EPOCH || request.shareSessionEpoch() == CLOSE_EPOCH) {
      Session ended = sessions.remove(id);
      if (ended != null) {
        ended.cancelCloseAction.run();
      }
    }
    if (request.shareSessionEpoch() == OPEN_EPOCH) {
      var opened = new Session();
      sessions.put(id, opened);
      opened.cancelCloseAction = context.whenClosed(() -> sessions.remove(id));
    }
    Session session = sessions.get(id);
    if (session == null) {
      return;
    }
    Set<PartitionId> named =
        PartitionId.allIn(
            request.topics(),
            FetchTopic::topicId,
            topic -> topic.partitions().stream().map(FetchPartition::partitionIndex).toList());
    session.partitions.addAll(named);
    session.partitions.removeAll(
        PartitionId.allIn(
            request.forgottenTopicsData(), topic -> topic.topicId(), topic -> topic.partitions()));
    if (mayRuleApply || session.wasExposed) {
      List<FetchTopic> unnamed =
          PartitionId.byTopic(
              session.partitions.stream().filter(each -> !named.contains(each)).toList(),
              (topicId, indexes) ->
                  new FetchTopic()
                      .topicId(topicId)
                      .partitions(
                          indexes.stream()
                              .map(index -> new FetchPartition().partitionIndex(index))
                              .toList()));
      request.topics(Stream.concat(request.topics().stream(), unnamed.stream()).toList());
    }
    session.wasExposed = mayRuleApply;
  }
}
