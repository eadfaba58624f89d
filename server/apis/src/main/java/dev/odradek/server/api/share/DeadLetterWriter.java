package dev.odradek.server.api.share;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_RECORD;
import static dev.odradek.protocol.ErrorCode.INVALID_TIMESTAMP;
import static dev.odradek.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.RECORD_LIST_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.delivery.StateBatch;
import dev.odradek.log.AppendResult;
import dev.odradek.metadata.admin.TopicResult;
import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.config.TopicConfigKeys;
import dev.odradek.platform.Backoff;
import dev.odradek.platform.Futures;
import dev.odradek.platform.LogRateLimiter;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.message.ProduceResponse;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.ValidationResult;
import dev.odradek.protocol.record.VerificationGuard;
import dev.odradek.protocol.validation.LogValidator;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.replica.Partition;
import dev.odradek.server.config.ShareConfigKeys;
import dev.odradek.server.request.InterBrokerConnectionPool;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a record to a group's dead-letter topic for each one that the group has given up on.
 *
 * <p>A failure that can pass, such as a change of leader, is retried for as long as it takes, and
 * the records are not archived meanwhile. If the topic cannot be used as it is configured, they are
 * archived with an error in the log, as in Kafka. Otherwise one mistake would stop the group for
 * good.
 */
final class DeadLetterWriter {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetterWriter.class);
  private static final int TIMEOUT_MS = 10_000;
  private static final Set<ErrorCode> LASTING_ERRORS =
      Set.of(
          TOPIC_AUTHORIZATION_FAILED,
          INVALID_RECORD,
          MESSAGE_TOO_LARGE,
          RECORD_LIST_TOO_LARGE,
          INVALID_TIMESTAMP,
          INVALID_TOPIC_EXCEPTION);

  private final ShareDependencies broker;
  private final InterBrokerConnectionPool connections;
  private final LogRateLimiter errors;

  DeadLetterWriter(ShareDependencies broker, InterBrokerConnectionPool connections) {
    this.broker = broker;
    this.connections = connections;
    errors = new LogRateLimiter(broker.clock());
  }

  /**
   * Writes the first of the records. Completes with those that can be archived or, after a pause,
   * with none.
   */
  CompletableFuture<List<StateBatch>> write(
      SharePartitionKey key, Partition source, List<StateBatch> records, ShareCounters counters) {
    ShareGroupSettings settings = ShareGroupSettings.of(key.groupId(), broker);
    String name = settings.deadLetterTopic();
    if (name.isEmpty()) {
      return completedFuture(records);
    }
    return findTopic(name)
        .thenComposeAsync(
            found -> {
              Topic topic = found.orElse(null);
              String mistake = mistakeIn(name, topic);
              if (mistake != null || topic == null) {
                return completedFuture(giveUp(key, source, records, String.valueOf(mistake)));
              }
              TopicConfig config = configOf(topic);
              DeadLetterBatch batch =
                  DeadLetterBatch.of(
                      key,
                      source,
                      records,
                      settings,
                      Math.min(
                          config.get(TopicConfigKeys.MAX_MESSAGE_BYTES), config.segmentBytes()),
                      broker.clock().wallMs());
              return batch.count() == 0
                  ? completedFuture(batch.covered())
                  : append(topic, key.partition() % topic.partitions().size(), batch.build())
                      .thenCompose(
                          error -> {
                            if (error == NONE) {
                              counters.deadLettered.add(batch.count());
                              return completedFuture(batch.covered());
                            }
                            return LASTING_ERRORS.contains(error)
                                ? completedFuture(
                                    giveUp(
                                        key,
                                        source,
                                        batch.covered(),
                                        quote(name) + " rejects them with " + error + "."))
                                : pause();
                          });
            },
            broker.workers())
        .exceptionallyCompose(failure -> pause());
  }

  private CompletableFuture<List<StateBatch>> pause() {
    var none = new CompletableFuture<List<StateBatch>>();
    broker.clock().schedule(Backoff.MAX_DELAY_MS, () -> none.complete(List.of()));
    return none;
  }

  private List<StateBatch> giveUp(
      SharePartitionKey key, Partition source, List<StateBatch> records, String reason) {
    if (errors.tryAcquire()) {
      LOG.error(
          "The share group {} archives records of {} from offset {} without a dead letter. {}",
          quote(key.groupId()),
          source.name(),
          records.get(0).first(),
          reason);
    }
    return records;
  }

  /** Only current metadata may say that the topic cannot be used. */
  private CompletableFuture<Optional<Topic>> findTopic(String name) {
    Topic known = broker.cluster().snapshot().topic(name);
    if (mistakeIn(name, known) == null) {
      return completedFuture(Optional.ofNullable(known));
    }
    boolean creates =
        known == null
            && hasPrefix(name)
            && broker.config().get().get(ShareConfigKeys.AUTO_CREATE_DEAD_LETTER_TOPICS);
    var spec =
        new TopicSpec(
            name,
            TopicSpec.DEFAULT,
            TopicSpec.DEFAULT,
            Map.of(),
            Map.of(TopicConfigKeys.ERRORS_DEADLETTERQUEUE_GROUP_ENABLE.name(), "true"));
    return (creates
            ? broker.topicCreation().get().admin().create(List.of(spec), false, TIMEOUT_MS)
            : completedFuture(List.<TopicResult>of()))
        .thenCompose(created -> broker.cluster().latestSnapshot())
        .thenApply(snapshot -> Optional.ofNullable(snapshot.topic(name)));
  }

  private boolean hasPrefix(String name) {
    return name.startsWith(broker.config().get().get(ShareConfigKeys.DEAD_LETTER_TOPIC_PREFIX));
  }

  private TopicConfig configOf(Topic topic) {
    return broker.config().get().topicDefaults().overriddenBy(topic.configs());
  }

  private @Nullable String mistakeIn(String name, @Nullable Topic topic) {
    if (!hasPrefix(name)) {
      return quote(name)
          + " does not start with the broker's errors.deadletterqueue.topic.name.prefix. Choose another topic.";
    }
    if (topic == null) {
      return "There is no topic "
          + quote(name)
          + ". Create it with errors.deadletterqueue.group.enable=true.";
    }
    return configOf(topic).get(TopicConfigKeys.ERRORS_DEADLETTERQUEUE_GROUP_ENABLE)
        ? null
        : "Give " + quote(name) + " the config errors.deadletterqueue.group.enable=true.";
  }

  private CompletableFuture<ErrorCode> append(Topic topic, int index, BatchView batch) {
    int leader = topic.partitions().get(index).leaderAndIsr().leader();
    if (!connections.isSelf(leader)) {
      var partition =
          new ProduceRequest.PartitionProduceData()
              .index(index)
              .records(new BufferedRecords(batch.buffer()));
      var request =
          new ProduceRequest()
              .acks((short) -1)
              .timeoutMs(TIMEOUT_MS)
              .topicData(
                  List.of(
                      new ProduceRequest.TopicProduceData()
                          .topicId(topic.id())
                          .partitionData(List.of(partition))));
      return connections
          .send(leader, ApiKey.PRODUCE, request, ProduceResponse.class)
          .thenApply(
              response -> response.responses().get(0).partitionResponses().get(0).errorCode());
    }
    Partition replica = broker.replicas().find(new TopicPartition(topic.name(), index));
    if (replica == null) {
      return completedFuture(NOT_LEADER_OR_FOLLOWER);
    }
    ValidationResult validation =
        new LogValidator(
                replica.config().batchValidation(),
                ApiKey.PRODUCE.highestVersion(),
                broker.clock().wallMs())
            .validateAndConvert(batch.buffer(), Long.MAX_VALUE);
    if (validation instanceof ValidationResult.Rejected rejected) {
      return completedFuture(rejected.error());
    }
    int epoch = replica.leaderEpoch();
    AppendResult appended =
        replica.append(
            ((ValidationResult.Accepted) validation).batch(),
            VerificationGuard.UNVERIFIED,
            epoch,
            true);
    return appended.error() != NONE
        ? completedFuture(appended.error())
        : Futures.resumedOn(
            broker.workers(),
            replica.replicationWait(epoch, TIMEOUT_MS).whenCommitted(appended.nextOffset()));
  }
}
