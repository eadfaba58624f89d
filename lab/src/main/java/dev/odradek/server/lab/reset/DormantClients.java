package dev.odradek.server.lab.reset;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.transaction.TransactionMetadata;
import dev.odradek.coordinator.transaction.TransactionState;
import dev.odradek.coordinator.transaction.TxnTransition;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.EndTxnRequest;
import dev.odradek.protocol.message.InitProducerIdRequest;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.broker.BrokerComponents;
import dev.odradek.server.request.Route;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The members of groups and the transactional ids that a reset has removed. One comes back, without
 * offsets, when a client that is still open next uses it. Otherwise that consumer would lose its
 * partitions seconds into the next test and read them twice, and that producer would be fenced.
 */
public final class DormantClients {
  /** Beyond this many groups, or ids, the one that has been dormant for longest is forgotten. */
  private static final int MAX_DORMANT = 10_000;

  private final Map<String, GroupMembership> groups =
      Collections.synchronizedMap(new LinkedHashMap<>());
  private final Map<String, TransactionMetadata> transactions =
      Collections.synchronizedMap(new LinkedHashMap<>());
  private volatile boolean wasReset;

  public void add(
      Map<String, GroupMembership> removedGroups, Map<String, TransactionMetadata> removedIds) {
    addTo(groups, removedGroups);
    addTo(transactions, removedIds);
    wasReset = true;
  }

  /** Returns the ids of the dormant share groups, each with the ids of its members. */
  public Map<String, Set<String>> shareMembers() {
    Map<String, Set<String>> found = new HashMap<>();
    groups.forEach((id, members) -> found.put(id, members.shareMembers()));
    found.values().removeIf(Set::isEmpty);
    return found;
  }

  private static <T> void addTo(Map<String, T> dormant, Map<String, T> added) {
    synchronized (dormant) {
      dormant.putAll(added);
      while (dormant.size() > MAX_DORMANT) {
        dormant.remove(dormant.keySet().iterator().next());
      }
    }
  }

  /** Wraps one broker's route. A Produce may need a coordinator on any of the {@code brokers}. */
  public Route<?> wrap(Route<?> route, Supplier<Stream<BrokerComponents>> brokers) {
    return new Route<>(
        route.key(),
        (context, request) -> {
          if (!wasReset || context.clientId().equals(InterBrokerClient.CLIENT_ID)) {
            return route.handle(context, request);
          }
          CompletableFuture<Void> restored =
              CompletableFuture.allOf(
                  restoreGroup(request, brokers), restoreTransactionalId(request, brokers));
          return restored.isDone()
              ? route.handle(context, request)
              : restored.thenComposeAsync(
                  done -> route.handle(context, request), context.eventLoop());
        });
  }

  private CompletableFuture<?> restoreGroup(
      Message request, Supplier<Stream<BrokerComponents>> brokers) {
    ClientClaim claim = ClientClaim.onGroup(request);
    GroupMembership members = find(groups, claim);
    if (claim == null || members == null) {
      return completedFuture(null);
    }
    return brokers
        .get()
        .map(BrokerComponents::groups)
        .filter(each -> each.coordinates(claim.id()))
        .findAny()
        .map(
            coordinator ->
                coordinator
                    .<ErrorCode>submit(
                        claim.id(),
                        error -> error,
                        (group, pending, operation) -> {
                          if (!group.exists()) {
                            members.restore(group, coordinator.snapshot(), operation);
                          }
                          operation.respond(pending, NONE);
                        })
                    .thenApply(error -> error == NONE && groups.remove(claim.id(), members)))
        .orElse(completedFuture(false));
  }

  private CompletableFuture<?> restoreTransactionalId(
      Message request, Supplier<Stream<BrokerComponents>> brokers) {
    ClientClaim claim = ClientClaim.onTransactionalId(request);
    TransactionMetadata before = find(transactions, claim);
    if (claim == null || before == null) {
      return completedFuture(null);
    }
    boolean isLastUse =
        before.partitions().isEmpty()
            || request instanceof EndTxnRequest
            || request instanceof InitProducerIdRequest;
    return brokers
        .get()
        .filter(each -> each.transactions().coordinates(claim.id()))
        .findAny()
        .map(
            broker ->
                broker
                    .transactions()
                    .submit(
                        claim.id(),
                        stateMachine ->
                            new TxnTransition(
                                restored(
                                    stateMachine.unchanged(NONE).transaction(),
                                    before,
                                    writtenBy(request, broker.cluster().snapshot())),
                                NONE))
                    .thenApply(
                        result ->
                            result.error() == NONE
                                && isLastUse
                                && transactions.remove(claim.id(), before)))
        .orElse(completedFuture(false));
  }

  /**
   * An open transaction gets a partition back only when it writes there again. A marker in any
   * other would be a record that no test wrote, and would make the producer's next sequence number
   * wrong.
   */
  private static TransactionMetadata restored(
      TransactionMetadata current, TransactionMetadata before, Set<TopicPartition> written) {
    TransactionMetadata base =
        current.state() == TransactionState.DEAD ? before.withOnly(Set.of()) : current;
    if (base.state() != TransactionState.ONGOING || !base.producer().equals(before.producer())) {
      return base;
    }
    Set<TopicPartition> partitions = new LinkedHashSet<>(base.partitions());
    before.partitions().stream()
        .filter(each -> written.contains(each) || Topic.isInternal(each.topic()))
        .forEach(partitions::add);
    return base.withOnly(partitions);
  }

  private static Set<TopicPartition> writtenBy(Message request, ClusterSnapshot cluster) {
    Set<TopicPartition> partitions = new HashSet<>();
    if (request instanceof ProduceRequest produce) {
      for (var topic : produce.topicData()) {
        Topic byId = cluster.topic(topic.topicId());
        topic
            .partitionData()
            .forEach(
                each ->
                    partitions.add(
                        new TopicPartition(
                            byId == null ? topic.name() : byId.name(), each.index())));
      }
    }
    return partitions;
  }

  /** Returns what the claim brings back. A client that starts anew, or leaves, ends it for good. */
  private static <T> @Nullable T find(Map<String, T> dormant, @Nullable ClientClaim claim) {
    if (claim == null) {
      return null;
    }
    if (!claim.carriesOn()) {
      dormant.remove(claim.id());
    }
    return dormant.get(claim.id());
  }
}
