package dev.odradek.server.view;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.settings.Origin;
import dev.odradek.metadata.settings.TopicConfigKeys;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.CreateTopicsRequest;
import dev.odradek.protocol.message.CreateTopicsRequest.CreatableTopic;
import dev.odradek.protocol.message.CreateTopicsRequest.CreatableTopicConfig;
import dev.odradek.protocol.message.CreateTopicsResponse;
import dev.odradek.protocol.message.DeleteTopicsRequest;
import dev.odradek.protocol.message.DeleteTopicsResponse;
import dev.odradek.protocol.message.DescribeConfigsRequest;
import dev.odradek.protocol.message.DescribeConfigsRequest.DescribeConfigsResource;
import dev.odradek.protocol.message.DescribeConfigsResponse;
import dev.odradek.protocol.message.IncrementalAlterConfigsRequest;
import dev.odradek.protocol.message.IncrementalAlterConfigsRequest.AlterableConfig;
import dev.odradek.protocol.message.IncrementalAlterConfigsResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.desk.Desk;
import dev.odradek.server.desk.Guest;
import dev.odradek.server.desk.PlainWords;
import dev.odradek.server.desk.Problem;
import dev.odradek.server.json.SchemaName;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Creates, configures and deletes topics, through the handlers that serve Kafka's admin clients.
 */
public record TopicChanges(Desk desk, Guest guest) {
  private static final byte TOPIC_RESOURCE = 2;
  private static final byte SET = 0;
  private static final byte DELETE = 1;

  @SchemaName("Name")
  public record Name(String topic) {}

  public record Wish(
      String topic,
      @Nullable Integer partitions,
      @Nullable Integer replicas,
      Map<String, String> settings) {}

  /** The settings in {@code reset} go back to their defaults. */
  public record Edits(String topic, Map<String, String> set, List<String> reset) {}

  @SchemaName("SettingList")
  public record SettingList(List<SettingState> settings) {}

  /** It is its own if it was set for this topic. One with no meaning has no effect. */
  @SchemaName("SettingState")
  public record SettingState(String name, String value, boolean isOwn, String meaning) {}

  public Name create(Wish wish) {
    if (wish.replicas != null && wish.replicas != wish.replicas.shortValue()) {
      throw Problem.invalid("No cluster has room for " + wish.replicas + " replicas.");
    }
    var topic =
        new CreatableTopic()
            .name(wish.topic)
            .numPartitions(requireNonNullElse(wish.partitions, TopicSpec.DEFAULT))
            .replicationFactor(requireNonNullElse(wish.replicas, TopicSpec.DEFAULT).shortValue())
            .configs(
                wish.settings.entrySet().stream()
                    .map(
                        each ->
                            new CreatableTopicConfig().name(each.getKey()).value(each.getValue()))
                    .toList());
    var outcome =
        send(
                ApiKey.CREATE_TOPICS,
                new CreateTopicsRequest().topics(List.of(topic)).timeoutMs(Desk.PATIENCE_MS),
                CreateTopicsResponse.class)
            .topics()
            .get(0);
    PlainWords.throwIfError(outcome.errorCode(), outcome.errorMessage());
    return new Name(wish.topic);
  }

  public Name delete(Name asked) {
    if (Topic.isInternal(asked.topic)) {
      throw Problem.invalid(
          "That topic holds what the coordinators know. If you mean to lose it, use kafka-topics.sh.");
    }
    var outcome =
        send(
                ApiKey.DELETE_TOPICS,
                new DeleteTopicsRequest().topicNames(List.of(asked.topic)),
                DeleteTopicsResponse.class)
            .responses()
            .get(0);
    PlainWords.throwIfError(outcome.errorCode(), outcome.errorMessage());
    return asked;
  }

  public SettingList settings(Name asked) {
    var resource =
        new DescribeConfigsResource()
            .resourceType(TOPIC_RESOURCE)
            .resourceName(asked.topic)
            .configurationKeys(null);
    var outcome =
        send(
                ApiKey.DESCRIBE_CONFIGS,
                new DescribeConfigsRequest()
                    .resources(List.of(resource))
                    .includeDocumentation(true),
                DescribeConfigsResponse.class)
            .results()
            .get(0);
    PlainWords.throwIfError(outcome.errorCode(), outcome.errorMessage());
    return new SettingList(
        outcome.configs().stream()
            .map(
                each ->
                    new SettingState(
                        each.name(),
                        requireNonNullElse(each.value(), ""),
                        each.configSource() == Origin.Source.TOPIC.id(),
                        TopicConfigKeys.named(each.name()).documentation()))
            .sorted(comparing(SettingState::name))
            .toList());
  }

  public Name configure(Edits edits) {
    List<AlterableConfig> changes =
        Stream.concat(
                edits.set.entrySet().stream()
                    .map(
                        each ->
                            new AlterableConfig()
                                .name(each.getKey())
                                .configOperation(SET)
                                .value(each.getValue())),
                edits.reset.stream()
                    .map(
                        name ->
                            new AlterableConfig().name(name).configOperation(DELETE).value(null)))
            .toList();
    var resource =
        new IncrementalAlterConfigsRequest.AlterConfigsResource()
            .resourceType(TOPIC_RESOURCE)
            .resourceName(edits.topic)
            .configs(changes);
    var outcome =
        send(
                ApiKey.INCREMENTAL_ALTER_CONFIGS,
                new IncrementalAlterConfigsRequest().resources(List.of(resource)),
                IncrementalAlterConfigsResponse.class)
            .responses()
            .get(0);
    PlainWords.throwIfError(outcome.errorCode(), outcome.errorMessage());
    return new Name(edits.topic);
  }

  private <R> R send(ApiKey api, Message request, Class<R> response) {
    return desk.send(guest, api, api.highestVersion(), request, response);
  }
}
