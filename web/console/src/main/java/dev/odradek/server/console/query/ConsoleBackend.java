package dev.odradek.server.console.query;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.BROKER_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static dev.odradek.protocol.ErrorCode.THROTTLING_QUOTA_EXCEEDED;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toMap;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.security.AclOperation;
import dev.odradek.metadata.security.ResourceType;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.EnvelopeResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.BrokerTopicMetrics;
import dev.odradek.server.api.StateChangeLogger;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.network.RequestServices;
import dev.odradek.server.request.InterBrokerConnectionPool;
import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;

/** A serving broker, as the console, the API and the metrics see it. */
public record ConsoleBackend(
    BrokerConfig settings,
    Cluster cluster,
    ReplicaManager replicas,
    GroupCoordinator groups,
    RequestServices services,
    BrokerTopicMetrics topicMeters,
    StateChangeLogger stateChangeLogger,
    InterBrokerConnectionPool peers,
    Executor threads,
    Clock clock) {
  /** How long a write may take. */
  public static final int WRITE_TIMEOUT_MS = 8000;

  /** A page that asks all brokers does without those that take longer. */
  private static final long ROUND_MS = 3000;

  public int brokerId() {
    return settings.nodeId();
  }

  public Permissions rightsOf(HttpPrincipal principal) {
    return services.authorizer().permissionsOf(principal.user(), principal.host(), "HTTP");
  }

  public void require(
      HttpPrincipal principal, AclOperation operation, ResourceType type, String name) {
    if (!rightsOf(principal).authorize(operation, type, name)) {
      throw new HttpApiException(
          ApiException.authorizationFailed(type).error(),
          "No ACL lets %s do %s on the %s %s. Ask for one."
              .formatted(
                  quote(principal.user()),
                  operation.kafkaName(),
                  type.kafkaName().toLowerCase(Locale.ROOT),
                  quote(name)));
    }
  }

  /** It shows all that other brokers have done. */
  public ClusterSnapshot latest() {
    await(cluster.catchUp().thenApply(done -> true));
    return cluster.snapshot();
  }

  /** Has this broker serve a request of Kafka's, as it would for the guest. */
  public <R> R send(
      HttpPrincipal principal, ApiKey api, int version, Message request, Class<R> response) {
    return response.cast(
        await(
            services
                .dispatchTable()
                .routeOf(api)
                .handle(new InternalRequestContext(this, principal, version), request)));
  }

  public <A extends Record> A ask(int broker, HttpPrincipal principal, BrokerQuery<A> question) {
    return peers.isSelf(broker)
        ? question.answer(this, principal)
        : await(post(broker, principal, question), 2 * WRITE_TIMEOUT_MS);
  }

  /** The answers, by broker, of those that gave one in time. Only a refusal is thrown. */
  public <A extends Record> SortedMap<Integer, A> askEach(
      HttpPrincipal principal, Map<Integer, ? extends BrokerQuery<A>> questions) {
    Map<Integer, CompletableFuture<A>> asked = new HashMap<>();
    questions.forEach((broker, question) -> asked.put(broker, post(broker, principal, question)));
    long endMs = clock.monotonicMs() + ROUND_MS;
    SortedMap<Integer, A> answers = new TreeMap<>();
    asked.forEach(
        (broker, answer) -> {
          try {
            answers.put(broker, await(answer, endMs - clock.monotonicMs()));
          } catch (HttpApiException e) {
            if (e.error().name().endsWith("AUTHORIZATION_FAILED")
                || e.error() == THROTTLING_QUOTA_EXCEEDED) {
              throw e;
            }
          }
        });
    return answers;
  }

  public <A extends Record> SortedMap<Integer, A> askAll(
      HttpPrincipal principal, BrokerQuery<A> question) {
    return askEach(
        principal,
        cluster.snapshot().brokers().keySet().stream().collect(toMap(id -> id, id -> question)));
  }

  private <A extends Record> CompletableFuture<A> post(
      int broker, HttpPrincipal principal, BrokerQuery<A> question) {
    return peers.isSelf(broker)
        ? CompletableFuture.supplyAsync(() -> question.answer(this, principal), threads)
        : peers
            .send(
                broker,
                ApiKey.ENVELOPE,
                QueryEnvelope.of(principal, question),
                EnvelopeResponse.class)
            .thenApplyAsync(response -> QueryEnvelope.answerIn(response, question), threads);
  }

  <T> T await(CompletableFuture<T> future) {
    return await(future, WRITE_TIMEOUT_MS + 1000);
  }

  private static <T> T await(CompletableFuture<T> future, long timeoutMs) {
    try {
      return future.get(Math.max(0, timeoutMs), MILLISECONDS);
    } catch (InterruptedException | TimeoutException e) {
      throw new HttpApiException(
          REQUEST_TIMED_OUT, "A broker did not answer in time. A change may still have been made.");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException) {
        throw new HttpApiException(
            BROKER_NOT_AVAILABLE,
            "The broker that has to answer cannot be reached. A change may still have been made, so look before you try again.");
      }
      throw e.getCause() instanceof RuntimeException cause
          ? cause
          : new IllegalStateException(e.getCause());
    }
  }

  /** Throws {@link HttpApiException} unless this broker leads it. */
  Partition led(String topic, int index) {
    var name = new TopicPartition(topic, index);
    Partition partition = replicas.find(name);
    ProtocolDescriptions.throwIfError(
        partition == null
            ? replicas.errorForMissing(name)
            : partition.checkLeader(Partition.ANY_EPOCH),
        null);
    return requireNonNull(partition);
  }
}
