package dev.odradek.server.broker.simulation;

import static dev.odradek.coordinator.delivery.Acknowledgement.Type.ACCEPT;
import static dev.odradek.coordinator.delivery.Acknowledgement.Type.GAP;
import static dev.odradek.coordinator.delivery.Acknowledgement.Type.REJECT;
import static dev.odradek.coordinator.delivery.Acknowledgement.Type.RELEASE;
import static dev.odradek.coordinator.delivery.Acknowledgement.Type.RENEW;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.coordinator.delivery.Acknowledgement;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ShareAcknowledgeRequest;
import dev.odradek.protocol.message.ShareAcknowledgeResponse;
import dev.odradek.protocol.message.ShareFetchRequest;
import dev.odradek.protocol.message.ShareFetchResponse;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.protocol.wire.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One share session of one member, on a connection of its own. It sends one request at a time.
 *
 * <p>The member relies on a lock only as far as the protocol promises it:
 *
 * <ul>
 *   <li>for the lock's duration, counted from the sending of the fetch or renewal;
 *   <li>until it sends another acknowledgement of the record, or closes the session;
 *   <li>while the connection is open, and the partition's leader epoch has not ended in the store;
 *   <li>not at all if one of its requests on an earlier connection may still be served, since that
 *       may replace or use this session.
 * </ul>
 */
final class ShareSessionClient {
  private static final int TIMEOUT_MS = 1500;
  private static final int CLOSE_EPOCH = -1;

  /**
   * Every member releases the offsets that are multiples of this, so they reach the delivery limit.
   */
  private static final int POISON_INTERVAL = 41;

  private final class Lock {
    final int partition;
    final long offset;
    final int leaderEpoch;
    long untilMs;
    Acknowledgement.Type sent;

    Lock(int partition, long offset, int leaderEpoch, long untilMs) {
      this.partition = partition;
      this.offset = offset;
      this.leaderEpoch = leaderEpoch;
      this.untilMs = untilMs;
    }

    boolean isHeld() {
      return scheduler.nowMs() < untilMs
          && isAlone
          && epoch != CLOSE_EPOCH
          && connection.isOpen()
          && leaderEpoch
              == cluster
                  .storedMetadata()
                  .partition(group.topic, partition)
                  .leaderAndIsr()
                  .leaderEpoch();
    }
  }

  final int brokerId;
  final SimulatedConnection connection;
  final Set<Integer> wanted = new TreeSet<>();
  boolean isSilent;

  private final ShareGroupWorkload group;
  private final SimulatedCluster cluster;
  private final EventScheduler scheduler;
  private final String memberId;
  private final boolean isAlone;
  private final Set<Integer> fetched = new TreeSet<>();
  private final List<NavigableMap<Long, Lock>> locks =
      Stream.<NavigableMap<Long, Lock>>generate(TreeMap::new)
          .limit(SimulatedCluster.PARTITIONS)
          .toList();
  private int epoch;
  private long sentMs;

  ShareSessionClient(ShareGroupWorkload group, String memberId, int brokerId, boolean isAlone) {
    this.group = group;
    this.memberId = memberId;
    this.brokerId = brokerId;
    this.isAlone = isAlone;
    cluster = group.cluster;
    scheduler = cluster.scheduler;
    connection = cluster.connect(scheduler.world, brokerId);
    connection.onHandled(this::onHandled);
    cluster.later(10, this::sendNext);
  }

  private void sendNext() {
    if (isSilent || !connection.isOpen()) {
      return;
    }
    sentMs = scheduler.nowMs();
    if (epoch > 0 && (wanted.isEmpty() || group.misbehavesOnceIn(60))) {
      epoch = CLOSE_EPOCH;
    }
    boolean renews = epoch > 0 && group.misbehavesOnceIn(6);
    List<List<Lock>> chosen = locks.stream().map(each -> choose(each, renews)).toList();
    if (epoch != 0 && scheduler.oneIn(4)) {
      acknowledge(chosen, renews);
    } else {
      fetch(chosen, renews);
    }
  }

  /**
   * Decides what to say of a partition's records. Now and then it says nothing, so that locks
   * expire.
   */
  private List<Lock> choose(NavigableMap<Long, Lock> held, boolean renews) {
    List<Lock> chosen = new ArrayList<>();
    for (Lock lock : group.misbehavesOnceIn(8) ? List.<Lock>of() : List.copyOf(held.values())) {
      if (group.misbehavesOnceIn(100)) {
        held.remove(lock.offset);
        continue;
      }
      lock.sent =
          renews && !scheduler.oneIn(4)
              ? RENEW
              : lock.offset % POISON_INTERVAL == 0
                  ? RELEASE
                  : group.misbehavesOnceIn(6)
                      ? scheduler.anyOf(List.of(GAP, RELEASE, RELEASE, REJECT))
                      : ACCEPT;
      lock.untilMs = lock.sent == RENEW ? lock.untilMs : 0;
      group.checkers.get(lock.partition).onSent(lock.offset, lock.sent);
      chosen.add(lock);
    }
    return chosen;
  }

  /** Returns a batch for each run of offsets, with one type for all of them where that will do. */
  private static List<ShareFetchRequest.AcknowledgementBatch> batchesOf(List<Lock> chosen) {
    List<ShareFetchRequest.AcknowledgementBatch> batches = new ArrayList<>();
    for (int from = 0, until = 1; from < chosen.size(); until++) {
      if (until == chosen.size() || chosen.get(until).offset != chosen.get(until - 1).offset + 1) {
        List<Byte> types =
            chosen.subList(from, until).stream().map(lock -> idOf(lock.sent)).toList();
        batches.add(
            new ShareFetchRequest.AcknowledgementBatch()
                .firstOffset(chosen.get(from).offset)
                .lastOffset(chosen.get(until - 1).offset)
                .acknowledgeTypes(Set.copyOf(types).size() == 1 ? types.subList(0, 1) : types));
        from = until;
      }
    }
    return batches;
  }

  private static byte idOf(Acknowledgement.Type type) {
    return (byte) List.of(GAP, ACCEPT, RELEASE, REJECT, RENEW).indexOf(type);
  }

  private void acknowledge(List<List<Lock>> chosen, boolean renews) {
    var topic = new ShareAcknowledgeRequest.AcknowledgeTopic().topicId(group.topicId);
    topic.partitions(
        IntStream.range(0, chosen.size())
            .filter(index -> !chosen.get(index).isEmpty())
            .mapToObj(
                index ->
                    new ShareAcknowledgeRequest.AcknowledgePartition()
                        .partitionIndex(index)
                        .acknowledgementBatches(
                            batchesOf(chosen.get(index)).stream()
                                .map(
                                    batch ->
                                        new ShareAcknowledgeRequest.AcknowledgementBatch()
                                            .firstOffset(batch.firstOffset())
                                            .lastOffset(batch.lastOffset())
                                            .acknowledgeTypes(batch.acknowledgeTypes()))
                                .toList()))
            .toList());
    send(
        ApiKey.SHARE_ACKNOWLEDGE,
        new ShareAcknowledgeRequest()
            .groupId(ShareGroupWorkload.GROUP)
            .memberId(memberId)
            .shareSessionEpoch(epoch)
            .isRenewAck(renews)
            .topics(List.of(topic)),
        ShareAcknowledgeResponse.class,
        response -> {
          response.responses().stream()
              .flatMap(each -> each.partitions().stream())
              .forEach(each -> onAcknowledged(chosen.get(each.partitionIndex()), each.errorCode()));
          return response.errorCode();
        });
  }

  private void fetch(List<List<Lock>> chosen, boolean renews) {
    List<ShareFetchRequest.FetchPartition> named =
        IntStream.range(0, chosen.size())
            .filter(
                index ->
                    !chosen.get(index).isEmpty()
                        || (wanted.contains(index) && !fetched.contains(index)))
            .mapToObj(
                index ->
                    new ShareFetchRequest.FetchPartition()
                        .partitionIndex(index)
                        .acknowledgementBatches(batchesOf(chosen.get(index))))
            .toList();
    named.forEach(each -> fetched.add(each.partitionIndex()));
    List<Integer> forgotten = fetched.stream().filter(index -> !wanted.contains(index)).toList();
    fetched.retainAll(wanted);
    var request =
        new ShareFetchRequest()
            .groupId(ShareGroupWorkload.GROUP)
            .memberId(memberId)
            .shareSessionEpoch(epoch)
            .isRenewAck(renews)
            .maxWaitMs(renews ? 0 : scheduler.random.nextInt(400))
            .minBytes(renews ? 0 : scheduler.anyOf(List.of(1, 1, 300)))
            .maxBytes(renews ? 0 : scheduler.anyOf(List.of(300, 100_000, 100_000)))
            .maxRecords(renews ? 0 : scheduler.anyOf(List.of(2, 20, 200)))
            .batchSize(5)
            .shareAcquireMode((byte) scheduler.random.nextInt(2))
            .topics(
                List.of(
                    new ShareFetchRequest.FetchTopic().topicId(group.topicId).partitions(named)))
            .forgottenTopicsData(
                List.of(
                    new ShareFetchRequest.ForgottenTopic()
                        .topicId(group.topicId)
                        .partitions(forgotten)));
    List<Integer> leaderEpochs =
        group.checkers.stream()
            .map(checker -> cluster.host(brokerId).replicaOf(checker.name))
            .map(replica -> replica == null ? -1 : replica.leaderEpoch())
            .toList();
    send(
        ApiKey.SHARE_FETCH,
        request,
        ShareFetchResponse.class,
        response -> {
          for (ShareFetchResponse.PartitionData data : partitionsOf(response)) {
            onAcknowledged(chosen.get(data.partitionIndex()), data.acknowledgeErrorCode());
            take(data, leaderEpochs.get(data.partitionIndex()));
          }
          return response.errorCode();
        });
  }

  private <R> void send(ApiKey key, Message request, Class<R> type, Function<R, ErrorCode> reader) {
    Clock.Timer timeout = scheduler.world.schedule(TIMEOUT_MS, connection::close);
    connection.send(
        key,
        request,
        response -> {
          timeout.cancel();
          ErrorCode error = reader.apply(type.cast(response));
          if (error != NONE && isAlone) {
            throw new AssertionError(key + " of " + memberId + " got " + error);
          }
          if (error != NONE || epoch == CLOSE_EPOCH || group.misbehavesOnceIn(100)) {
            connection.close();
          } else {
            epoch++;
            cluster.later(group.pauseMs(), this::sendNext);
          }
          return error;
        });
    if (group.misbehavesOnceIn(100)) {
      cluster.later(10, connection::close);
    }
  }

  private static List<ShareFetchResponse.PartitionData> partitionsOf(ShareFetchResponse response) {
    return response.responses().stream().flatMap(topic -> topic.partitions().stream()).toList();
  }

  private void onHandled(Message response) {
    if (response instanceof ShareFetchResponse fetch) {
      for (ShareFetchResponse.PartitionData data : partitionsOf(fetch)) {
        for (ShareFetchResponse.AcquiredRecords range : data.acquiredRecords()) {
          for (long offset = range.firstOffset(); offset <= range.lastOffset(); offset++) {
            group
                .checkers
                .get(data.partitionIndex())
                .onAcquired(offset, range.deliveryCount(), sentMs);
          }
        }
      }
    }
  }

  private void onAcknowledged(List<Lock> chosen, ErrorCode error) {
    boolean triesAgain = error == COORDINATOR_NOT_AVAILABLE && scheduler.oneIn(2);
    for (Lock lock : chosen) {
      if (error == NONE && lock.sent == RENEW) {
        lock.untilMs = lock.isHeld() ? sentMs + group.lockDurationMs : 0;
      } else if (!triesAgain) {
        locks.get(lock.partition).remove(lock.offset);
      }
      if (error == NONE && lock.sent != RENEW && lock.sent != RELEASE) {
        group.checkers.get(lock.partition).onFinished(lock.offset, scheduler.nowMs());
      }
    }
  }

  private void take(ShareFetchResponse.PartitionData data, int leaderEpoch) {
    int partition = data.partitionIndex();
    if (data.errorCode() != NONE) {
      wanted.remove(partition);
    }
    for (ShareFetchResponse.AcquiredRecords range : data.acquiredRecords()) {
      List<BatchView> batches = new ArrayList<>();
      BatchView.all(((BufferedRecords) data.records()).buffer()).forEach(batches::add);
      for (long offset = range.firstOffset(); offset <= range.lastOffset(); offset++) {
        var lock = new Lock(partition, offset, leaderEpoch, sentMs + group.lockDurationMs);
        if (batches.stream()
            .noneMatch(
                batch -> batch.baseOffset() <= lock.offset && lock.offset <= batch.lastOffset())) {
          throw new AssertionError("A response lacks the acquired offset " + offset);
        }
        locks.get(partition).put(offset, lock);
        group.checkers.get(partition).onReceived(offset, lock::isHeld);
      }
    }
  }
}
