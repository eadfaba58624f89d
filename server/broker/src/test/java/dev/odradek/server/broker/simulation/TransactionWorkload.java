package dev.odradek.server.broker.simulation;

import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_ID_MAPPING;
import static dev.odradek.protocol.ErrorCode.INVALID_TXN_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static dev.odradek.protocol.ErrorCode.PRODUCER_FENCED;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_SERVER_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.EndTxnRequest;
import dev.odradek.protocol.message.EndTxnResponse;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.FetchResponse.PartitionData;
import dev.odradek.protocol.message.InitProducerIdRequest;
import dev.odradek.protocol.message.InitProducerIdResponse;
import dev.odradek.protocol.message.OffsetFetchRequest;
import dev.odradek.protocol.message.OffsetFetchResponse;
import dev.odradek.protocol.message.ProduceResponse;
import dev.odradek.protocol.message.TxnOffsetCommitRequest;
import dev.odradek.protocol.message.TxnOffsetCommitResponse;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.protocol.wire.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Two transactional producers that keep fencing each other, and a read_committed consumer for each
 * partition. Each transaction writes its number to every partition, and commits it as a group's
 * offset.
 */
final class TransactionWorkload implements Workload {
  static final String TOPIC = "transfers";
  private static final String NAME = "tellers";

  private final SimulatedCluster cluster;
  private final Uuid topicId;
  private final List<TransactionalProducer> producers =
      List.of(new TransactionalProducer(), new TransactionalProducer());
  private final List<Reader> readers =
      IntStream.range(0, SimulatedCluster.PARTITIONS).mapToObj(Reader::new).toList();
  private final Set<Long> askedToCommit = new HashSet<>();
  private final Set<Long> committed = new HashSet<>();
  private long lastNumber;
  private long groupOffset = -1;
  private boolean isWindingDown;

  TransactionWorkload(SimulatedCluster cluster) {
    this.cluster = cluster;
    topicId = cluster.storedMetadata().topicId(TOPIC);
    producers.forEach(TransactionalProducer::start);
    readers.forEach(Reader::read);
    watchGroup();
  }

  private final class TransactionalProducer {
    private long id;
    private short epoch;
    private long number;

    /**
     * Retries the request while its error is retriable. If the producer is fenced, it starts again
     * with InitProducerId.
     */
    private <R> void sendWithRetries(
        String topic,
        int partition,
        ApiKey key,
        Message request,
        Class<R> type,
        Function<R, ErrorCode> errorOf,
        Consumer<R> onSuccess) {
      if (isWindingDown) {
        return; // A transaction that is left open has to time out.
      }
      cluster.request(
          cluster.anyLeaderOf(new TopicPartition(topic, partition)),
          key,
          request,
          type,
          response -> {
            ErrorCode error = response == null ? REQUEST_TIMED_OUT : errorOf.apply(response);
            switch (error) {
              case NONE -> onSuccess.accept(response);
              case PRODUCER_FENCED, INVALID_PRODUCER_EPOCH, INVALID_TXN_STATE ->
                  cluster.later(2000, this::start);
              case OUT_OF_ORDER_SEQUENCE_NUMBER,
                  INVALID_PRODUCER_ID_MAPPING,
                  UNKNOWN_SERVER_ERROR ->
                  throw new AssertionError(key + " got " + error);
              default ->
                  cluster.later(
                      60,
                      () ->
                          sendWithRetries(
                              topic, partition, key, request, type, errorOf, onSuccess));
            }
          });
    }

    void start() {
      sendWithRetries(
          Topic.TRANSACTION_STATE,
          0,
          ApiKey.INIT_PRODUCER_ID,
          new InitProducerIdRequest().transactionalId(NAME).transactionTimeoutMs(3000),
          InitProducerIdResponse.class,
          InitProducerIdResponse::errorCode,
          response -> begin(response.producerId(), response.producerEpoch()));
    }

    private void begin(long nextId, short nextEpoch) {
      id = nextId;
      epoch = nextEpoch;
      number = ++lastNumber;
      cluster.later(60, () -> write(0));
    }

    private void write(int partition) {
      BatchView batch =
          new BatchBuilder(Compression.NONE)
              .add(cluster.scheduler.world.wallMs(), null, Long.toString(number).getBytes(UTF_8))
              .buildInTransaction(id, epoch);
      sendWithRetries(
          TOPIC,
          partition,
          ApiKey.PRODUCE,
          PartitionClients.produceRequest(
                  topicId, partition, PartitionClients.withSequence(batch, 0), -1)
              .transactionalId(NAME),
          ProduceResponse.class,
          response -> response.responses().get(0).partitionResponses().get(0).errorCode(),
          response -> {
            if (partition + 1 < SimulatedCluster.PARTITIONS) {
              write(partition + 1);
            } else {
              sendOffset();
            }
          });
    }

    private void sendOffset() {
      var offset =
          new TxnOffsetCommitRequest.TxnOffsetCommitRequestPartition().committedOffset(number);
      var request =
          new TxnOffsetCommitRequest()
              .transactionalId(NAME)
              .groupId(NAME)
              .producerId(id)
              .producerEpoch(epoch)
              .topics(
                  List.of(
                      new TxnOffsetCommitRequest.TxnOffsetCommitRequestTopic()
                          .topicId(topicId)
                          .partitions(List.of(offset))));
      sendWithRetries(
          Topic.CONSUMER_OFFSETS,
          0,
          ApiKey.TXN_OFFSET_COMMIT,
          request,
          TxnOffsetCommitResponse.class,
          response -> response.topics().get(0).partitions().get(0).errorCode(),
          response -> end(!cluster.scheduler.oneIn(4)));
    }

    private void end(boolean commits) {
      if (commits) {
        askedToCommit.add(number);
      }
      sendWithRetries(
          Topic.TRANSACTION_STATE,
          0,
          ApiKey.END_TXN,
          new EndTxnRequest()
              .transactionalId(NAME)
              .producerId(id)
              .producerEpoch(epoch)
              .committed(commits),
          EndTxnResponse.class,
          EndTxnResponse::errorCode,
          response -> {
            if (commits) {
              committed.add(number);
            }
            begin(response.producerId(), response.producerEpoch());
          });
    }
  }

  private final class Reader {
    private final int partition;
    private final List<Long> seen = new ArrayList<>();
    private final Map<Long, Boolean> isCommittedByOffset = new HashMap<>();
    private long offset;

    Reader(int partition) {
      this.partition = partition;
    }

    void read() {
      cluster.request(
          cluster.anyReaderOf(new TopicPartition(TOPIC, partition)),
          ApiKey.FETCH,
          PartitionClients.fetchRequest(topicId, partition, offset).isolationLevel((byte) 1),
          FetchResponse.class,
          response -> {
            if (response != null) {
              take(response.responses().get(0).partitions().get(0));
            }
            cluster.later(200, this::read);
          });
    }

    /**
     * Each transaction is one batch here, so an aborted transaction's first offset identifies the
     * batch.
     */
    private void take(PartitionData data) {
      for (BatchView batch : BatchView.all(((BufferedRecords) data.records()).buffer())) {
        offset = batch.lastOffset() + 1;
        if (batch.isControl()) {
          continue;
        }
        boolean isCommitted =
            data.abortedTransactions().stream()
                .noneMatch(abort -> abort.firstOffset() == batch.baseOffset());
        isCommittedByOffset.put(batch.baseOffset(), isCommitted);
        if (isCommitted) {
          try (var records = new RecordReader(batch)) {
            records.next();
            Long number = Long.valueOf(new String(records.value(), UTF_8));
            assertThat(askedToCommit).as("what may be read").contains(number);
            assertThat(seen).as("what has been read").doesNotContain(number);
            seen.add(number);
          }
        }
      }
    }

    boolean hasReadAll() {
      return cluster
          .replicasOf(new TopicPartition(TOPIC, partition))
          .allMatch(replica -> replica.log().view().logEndOffset() == offset);
    }
  }

  /** Returns what a share group owes an offset, going by what this workload's consumer has read. */
  DeliveryChecker.Duty dutyAt(int partition, long offset, boolean readsCommitted) {
    Reader reader = readers.get(partition);
    if (offset >= reader.offset) {
      return DeliveryChecker.Duty.NOT_KNOWN_YET;
    }
    Boolean isCommitted = reader.isCommittedByOffset.get(offset);
    return isCommitted != null && (isCommitted || !readsCommitted)
        ? DeliveryChecker.Duty.DELIVER
        : DeliveryChecker.Duty.WITHHOLD;
  }

  private void watchGroup() {
    var topic =
        new OffsetFetchRequest.OffsetFetchRequestTopics()
            .topicId(topicId)
            .partitionIndexes(List.of(0));
    var request =
        new OffsetFetchRequest()
            .requireStable(true)
            .groups(
                List.of(
                    new OffsetFetchRequest.OffsetFetchRequestGroup()
                        .groupId(NAME)
                        .topics(List.of(topic))));
    long leastOffset = committed.stream().max(Long::compare).orElse(-1L);
    cluster.request(
        cluster.anyLeaderOf(new TopicPartition(Topic.CONSUMER_OFFSETS, 0)),
        ApiKey.OFFSET_FETCH,
        request,
        OffsetFetchResponse.class,
        response -> {
          var group = response == null ? null : response.groups().get(0);
          var result =
              group == null || group.errorCode() != NONE
                  ? null
                  : group.topics().get(0).partitions().get(0);
          if (result != null && result.errorCode() == NONE) {
            groupOffset = result.committedOffset();
            assertThat(groupOffset < 0 || askedToCommit.contains(groupOffset))
                .as("offset %d is of a commit", groupOffset)
                .isTrue();
            assertThat(groupOffset).as("a stable offset").isGreaterThanOrEqualTo(leastOffset);
          }
          cluster.later(200, this::watchGroup);
        });
  }

  @Override
  public int progress() {
    return committed.size();
  }

  @Override
  public void windDown() {
    isWindingDown = true;
  }

  /**
   * Also waits for the consumers to agree, which they never do if a transaction was committed on
   * only some partitions.
   */
  @Override
  public boolean isSettled() {
    List<Long> seen = readers.get(0).seen;
    return readers.stream().allMatch(reader -> reader.hasReadAll() && reader.seen.equals(seen))
        && seen.containsAll(committed)
        && groupOffset == seen.get(seen.size() - 1);
  }

  @Override
  public String toString() {
    return "committed %s, read %s, and the offset %d"
        .formatted(
            new TreeSet<>(committed),
            readers.stream().map(reader -> reader.seen).toList(),
            groupOffset);
  }
}
