package dev.odradek.integration.released;

import static java.util.stream.Collectors.joining;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.MessageReflection;
import dev.odradek.protocol.message.ConsumerGroupDescribeRequest;
import dev.odradek.protocol.message.DescribeAclsRequest;
import dev.odradek.protocol.message.DescribeClientQuotasRequest;
import dev.odradek.protocol.message.DescribeConfigsRequest;
import dev.odradek.protocol.message.DescribeConfigsResponse;
import dev.odradek.protocol.message.DescribeGroupsRequest;
import dev.odradek.protocol.message.DescribeProducersRequest;
import dev.odradek.protocol.message.DescribeTransactionsRequest;
import dev.odradek.protocol.message.DescribeUserScramCredentialsRequest;
import dev.odradek.protocol.message.ListOffsetsRequest;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.protocol.message.OffsetFetchRequest;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.protocol.wire.Message;
import io.netty.buffer.ByteBufUtil;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Lists everything that a broker stores, as its clients see it. The requests have fixed versions,
 * so that a later release can give the same responses as an earlier one.
 */
record BrokerInventory(WireClient wire) {
  private static final List<String> GROUPS = List.of("classic", "consumers", "idle");

  /** These fields change with a restart, or may gain values in a later release. */
  private static final Set<String> LEFT_OUT =
      Set.of("brokers", "leaderEpoch", "errorMessage", "authorizedOperations");

  static List<String> of(String address) throws IOException {
    try (var wire = new WireClient(address, null)) {
      new WireClassicMember(wire, "idle").findCoordinator();
      return new BrokerInventory(wire).take();
    }
  }

  private List<String> take() {
    List<String> lines = new ArrayList<>();
    MetadataResponse metadata =
        send(new MetadataRequest().topics(null), 12, MetadataResponse.class);
    lines.add("cluster " + metadata.clusterId());
    for (var topic : metadata.topics()) {
      lines.add("topic " + topic.name() + " " + topic.topicId());
      configOf(2, topic.name()).forEach(lines::add);
      topic.partitions().stream()
          .filter(partition -> !topic.isInternal())
          .flatMap(partition -> contentOf(topic.name(), partition.partitionIndex()))
          .forEach(lines::add);
    }
    Stream.of(configOf(4, "1"), configOf(4, ""), configOf(32, "consumers"))
        .flatMap(each -> each)
        .forEach(lines::add);
    byte any = 1;
    lines.addAll(
        List.of(
            text(
                new DescribeConfigsRequest()
                    .resources(List.of(resource(8, "1").configurationKeys(List.of("io.netty")))),
                1),
            text(new DescribeGroupsRequest().groups(List.of("classic", "idle")), 4),
            text(new ConsumerGroupDescribeRequest().groupIds(List.of("consumers")), 0),
            text(
                new DescribeTransactionsRequest()
                    .transactionalIds(List.of("teller-false", "teller-true")),
                0),
            text(
                new DescribeAclsRequest()
                    .resourceTypeFilter(any)
                    .patternTypeFilter(any)
                    .operation(any)
                    .permissionType(any)
                    .resourceNameFilter(null)
                    .principalFilter(null)
                    .hostFilter(null),
                1),
            text(new DescribeClientQuotasRequest(), 0),
            text(new DescribeUserScramCredentialsRequest().users(null), 0)));
    GROUPS.forEach(
        group ->
            lines.add(group + " " + text(new OffsetFetchRequest().groupId(group).topics(null), 5)));
    return lines.stream().sorted().toList();
  }

  private Stream<String> contentOf(String topic, int index) {
    var partition = new WireTopic(wire, topic, dev.odradek.protocol.Uuid.ZERO);
    var start = new ListOffsetsRequest.ListOffsetsPartition().partitionIndex(index).timestamp(-2);
    var fetch =
        partition
            .fetchRequest(WireTopic.position(index, partition.offset(start, 4).offset()))
            .maxWaitMs(0)
            .isolationLevel((byte) 1);
    var producers =
        new DescribeProducersRequest()
            .topics(
                List.of(
                    new DescribeProducersRequest.TopicRequest()
                        .name(topic)
                        .partitionIndexes(List.of(index))));
    return Stream.of(
        text(fetch, 11),
        text(producers, 0),
        text(partition.offsetsRequest(start.timestamp(-3)), 7));
  }

  private static DescribeConfigsRequest.DescribeConfigsResource resource(int type, String name) {
    return new DescribeConfigsRequest.DescribeConfigsResource()
        .resourceType((byte) type)
        .resourceName(name)
        .configurationKeys(null);
  }

  /** Returns the dynamic configs, which are those set through the admin API. */
  private Stream<String> configOf(int type, String name) {
    return send(
            new DescribeConfigsRequest().resources(List.of(resource(type, name))),
            1,
            DescribeConfigsResponse.class)
        .results()
        .get(0)
        .configs()
        .stream()
        .filter(
            entry -> (type == 2 ? Set.of(1) : Set.of(2, 3, 8)).contains((int) entry.configSource()))
        .map(entry -> "setting of %d:%s %s=%s".formatted(type, name, entry.name(), entry.value()));
  }

  private <R extends Message> R send(Message request, int version, Class<R> type) {
    return BrokerTestBase.eventually()
        .until(
            () -> wire.send(request, version).receive(type),
            response -> MessageReflection.errorsIn(response).isEmpty());
  }

  private String text(Message request, int version) {
    return WireClient.keyOf(request).title() + " " + text(send(request, version, Message.class));
  }

  /**
   * Formats a value. A field with its default value is left out, so that fields added by later
   * versions do not show.
   */
  private static String text(Object part) {
    if (part instanceof List<?> items) {
      return items.stream().map(BrokerInventory::text).sorted().toList().toString();
    }
    if (part instanceof BufferedRecords records) {
      return ByteBufUtil.hexDump(records.buffer());
    }
    if (!MessageReflection.isStruct(part)) {
      return part instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(part);
    }
    Object blank = ReflectionSupport.newInstance(part.getClass());
    return MessageReflection.fieldsOf(part.getClass()).stream()
        .filter(
            field ->
                !LEFT_OUT.contains(field.getName())
                    && !text(MessageReflection.read(field, part))
                        .equals(text(MessageReflection.read(field, blank))))
        .map(field -> field.getName() + "=" + text(MessageReflection.read(field, part)))
        .collect(joining(" ", "{", "}"));
  }
}
