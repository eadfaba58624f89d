package dev.odradek.assurance.differential;

import static dev.odradek.compat.BrokerTestBase.eventually;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.MessageReflection;
import dev.odradek.protocol.message.AlterClientQuotasRequest;
import dev.odradek.protocol.message.AlterConfigsRequest;
import dev.odradek.protocol.message.AlterShareGroupOffsetsRequest;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ApiVersionsResponse;
import dev.odradek.protocol.message.DeleteAclsRequest;
import dev.odradek.protocol.message.DeleteGroupsRequest;
import dev.odradek.protocol.message.DeleteTopicsRequest;
import dev.odradek.protocol.message.DescribeClientQuotasRequest;
import dev.odradek.protocol.message.DescribeClientQuotasResponse;
import dev.odradek.protocol.message.DescribeConfigsRequest;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsRequest;
import dev.odradek.protocol.message.FindCoordinatorRequest;
import dev.odradek.protocol.message.FindCoordinatorResponse;
import dev.odradek.protocol.message.InitProducerIdRequest;
import dev.odradek.protocol.message.InitProducerIdResponse;
import dev.odradek.protocol.message.ListTransactionsRequest;
import dev.odradek.protocol.message.ListTransactionsResponse;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.message.ShareAcknowledgeRequest;
import dev.odradek.protocol.message.ShareFetchRequest;
import dev.odradek.protocol.wire.Message;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;

/**
 * The connections to one of the two brokers, with ways to wait for what it finishes only after it
 * has responded.
 */
final class BrokerUnderTest implements AutoCloseable {
  static final byte TOPIC = 2;
  static final byte BROKER = 4;
  static final byte GROUP = 32;

  private static final String BARRIER_NAME = "__beacon";

  private static final Duration RESPONSE_TIMEOUT = Duration.ofSeconds(2);

  private final String address;
  private final WireClient control;

  /** The connections without a request in flight, by their {@link #ownerOf owner}. */
  private final Map<String, WireClient> idle = new HashMap<>();

  private long signals;

  /** A request in flight, on a connection of its own. */
  final class PendingRequest {
    private final String owner;
    private final WireClient wire;
    private final boolean expectsNoResponse;

    private PendingRequest(Message request, int version) {
      owner = ownerOf(request);
      wire =
          idle.containsKey(owner)
              ? idle.remove(owner)
              : WireClient.to(address).withTimeout(RESPONSE_TIMEOUT);
      expectsNoResponse = request instanceof ProduceRequest produce && produce.acks() == 0;
      byte[] frame = wire.frame(request, version);
      // With acks=0 the only visible outcome is a closed connection, which a second request
      // detects.
      if (expectsNoResponse) {
        frame =
            ByteBufUtil.getBytes(
                Unpooled.wrappedBuffer(
                    frame, wire.expectNoResponse().frame(new ApiVersionsRequest(), 0)));
      }
      wire.sendBytes(frame);
    }

    void setTimeout(Duration timeout) {
      wire.withTimeout(timeout);
    }

    boolean hasResponse() {
      return wire.hasResponse();
    }

    /** Returns the response, or a string that says what happened instead. */
    Object awaitOutcome() throws IOException {
      try {
        Message response = wire.receive(Message.class);
        WireClient spare = idle.put(owner, wire.withTimeout(RESPONSE_TIMEOUT));
        if (spare != null) {
          spare.close();
        }
        return expectsNoResponse ? "<silence>" : response;
      } catch (UncheckedIOException e) {
        abandon();
        return e.getCause() instanceof SocketTimeoutException ? "<no answer>" : "<hang-up>";
      }
    }

    void abandon() throws IOException {
      wire.close();
    }
  }

  /**
   * A share session ends with its connection, so each member has one of its own, as a client does.
   */
  private static String ownerOf(Message request) {
    if (request instanceof ShareFetchRequest fetch) {
      return fetch.groupId() + " " + fetch.memberId();
    }
    return request instanceof ShareAcknowledgeRequest acknowledge
        ? acknowledge.groupId() + " " + acknowledge.memberId()
        : "";
  }

  /** Connects, and returns once the coordinators are ready. */
  BrokerUnderTest(String address) throws IOException {
    this.address = address;
    control = WireClient.to(address);
    control.send(WireTopic.createRequest(BARRIER_NAME, 1), 7).receive(Message.class);
    new WireClassicMember(control, BARRIER_NAME).findCoordinator();
    eventually()
        .until(
            () ->
                control
                        .send(new FindCoordinatorRequest().key(BARRIER_NAME).keyType((byte) 1), 3)
                        .receive(FindCoordinatorResponse.class)
                        .errorCode()
                    == NONE);
    var first =
        new InitProducerIdRequest().transactionalId(BARRIER_NAME).transactionTimeoutMs(60_000);
    eventually()
        .until(
            () -> control.send(first, 0).receive(InitProducerIdResponse.class).errorCode() == NONE);
    if (!versions(ApiKey.ALTER_SHARE_GROUP_OFFSETS, false).isEmpty()) {
      awaitShareCoordinator();
    }
    clear();
  }

  private void awaitShareCoordinator() {
    var topic =
        new AlterShareGroupOffsetsRequest.AlterShareGroupOffsetsRequestTopic()
            .topicName(BARRIER_NAME)
            .partitions(
                List.of(
                    new AlterShareGroupOffsetsRequest.AlterShareGroupOffsetsRequestPartition()));
    var first =
        new AlterShareGroupOffsetsRequest().groupId(BARRIER_NAME + "-share").topics(List.of(topic));
    eventually()
        .until(
            () -> MessageReflection.errorsIn(control.send(first).receive(Message.class)).isEmpty());
    // Apache Kafka takes seconds for the first lag that it computes.
    var group =
        new DescribeShareGroupOffsetsRequest.DescribeShareGroupOffsetsRequestGroup()
            .groupId(first.groupId())
            .topics(null);
    control
        .send(new DescribeShareGroupOffsetsRequest().groups(List.of(group)))
        .receive(Message.class);
  }

  /**
   * Returns the versions that the broker serves. Kafka 4 advertises Produce from v0, but serves it
   * only from v3.
   */
  List<Integer> versions(ApiKey key, boolean isKafka4) {
    var served =
        control.send(new ApiVersionsRequest(), 0).receive(ApiVersionsResponse.class).apiKeys();
    return served.stream().noneMatch(each -> each.apiKey() == key.id())
        ? List.of()
        : control.versions(key).stream()
            .filter(version -> !(isKafka4 && key == ApiKey.PRODUCE && version < 3))
            .toList();
  }

  PendingRequest send(Message request, int version) {
    return new PendingRequest(request, version);
  }

  /**
   * Waits until all earlier metadata changes are applied. Apache Kafka applies them in order, so it
   * is enough to make one more change and wait for that.
   */
  void awaitMetadata() {
    String signal = String.valueOf(++signals);
    replaceConfigs(
        TOPIC,
        BARRIER_NAME,
        List.of(
            new AlterConfigsRequest.AlterableConfig().name("delete.retention.ms").value(signal)));
    var describe =
        new DescribeConfigsRequest()
            .resources(
                List.of(
                    new DescribeConfigsRequest.DescribeConfigsResource()
                        .resourceType(TOPIC)
                        .resourceName(BARRIER_NAME)
                        .configurationKeys(List.of("delete.retention.ms"))));
    soon()
        .until(
            () ->
                MessageReflection.valuesIn(control.send(describe, 1).receive(Message.class))
                    .contains(signal));
  }

  void awaitMarkers() {
    var ending =
        new ListTransactionsRequest()
            .stateFilters(List.of("PrepareCommit", "PrepareAbort", "PrepareEpochFence"));
    soon()
        .until(
            () ->
                control
                    .send(ending, 0)
                    .receive(ListTransactionsResponse.class)
                    .transactionStates()
                    .isEmpty());
  }

  /**
   * Waits until the group coordinator has finished what earlier requests began. Apache Kafka lists
   * and describes a new group only once a later record is committed, so this commits one.
   */
  void awaitGroups() {
    var topic =
        new OffsetCommitRequest.OffsetCommitRequestTopic()
            .name(BARRIER_NAME)
            .partitions(List.of(new OffsetCommitRequest.OffsetCommitRequestPartition()));
    var commit = new OffsetCommitRequest().groupId(BARRIER_NAME).topics(List.of(topic));
    assertThat(MessageReflection.errorsIn(control.send(commit, 8).receive(Message.class)))
        .isEmpty();
  }

  private static ConditionFactory soon() {
    return eventually().pollInterval(Duration.ofMillis(1));
  }

  private void replaceConfigs(
      byte type, String name, List<AlterConfigsRequest.AlterableConfig> config) {
    var resource =
        new AlterConfigsRequest.AlterConfigsResource()
            .resourceType(type)
            .resourceName(name)
            .configs(config);
    assertThat(
            MessageReflection.errorsIn(
                control
                    .send(new AlterConfigsRequest().resources(List.of(resource)), 0)
                    .receive(Message.class)))
        .isEmpty();
  }

  /** Deletes what an episode has left, so that the next one neither sees it nor is slowed by it. */
  void clear() throws IOException {
    closeIdle();
    List<String> topics =
        control
            .send(new MetadataRequest().topics(null), 4)
            .receive(MetadataResponse.class)
            .topics()
            .stream()
            .map(topic -> topic.name())
            .filter(name -> !name.startsWith("__"))
            .toList();
    control
        .send(new DeleteTopicsRequest().topicNames(topics).timeoutMs(60_000), 4)
        .receive(Message.class);
    // Apache Kafka stores this config when it is formatted, and does not allow it to be removed.
    replaceConfigs(
        BROKER,
        "",
        List.of(new AlterConfigsRequest.AlterableConfig().name("min.insync.replicas").value("1")));
    replaceConfigs(BROKER, "1", List.of());
    byte any = 1;
    var everyAcl =
        new DeleteAclsRequest.DeleteAclsFilter()
            .resourceTypeFilter(any)
            .patternTypeFilter(any)
            .operation(any)
            .permissionType(any)
            .resourceNameFilter(null)
            .principalFilter(null)
            .hostFilter(null);
    control.send(new DeleteAclsRequest().filters(List.of(everyAcl)), 2).receive(Message.class);
    var quotas =
        control
            .send(new DescribeClientQuotasRequest())
            .receive(DescribeClientQuotasResponse.class)
            .entries();
    control
        .send(
            new AlterClientQuotasRequest()
                .entries(quotas.stream().map(BrokerUnderTest::removalOf).toList()))
        .receive(Message.class);
    awaitMetadata();
    control.send(new DeleteGroupsRequest().groupsNames(List.of("")), 0).receive(Message.class);
  }

  private static AlterClientQuotasRequest.EntryData removalOf(
      DescribeClientQuotasResponse.EntryData quota) {
    return new AlterClientQuotasRequest.EntryData()
        .entity(
            quota.entity().stream()
                .map(
                    part ->
                        new AlterClientQuotasRequest.EntityData()
                            .entityType(part.entityType())
                            .entityName(part.entityName()))
                .toList())
        .ops(
            quota.values().stream()
                .map(value -> new AlterClientQuotasRequest.OpData().key(value.key()).remove(true))
                .toList());
  }

  @Override
  public void close() throws IOException {
    control.close();
    closeIdle();
  }

  private void closeIdle() throws IOException {
    for (WireClient wire : idle.values()) {
      wire.close();
    }
    idle.clear();
  }
}
