package dev.odradek.server.console.view;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.ConfigOrigin;
import dev.odradek.metadata.config.TopicConfigKeys;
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
import dev.odradek.server.console.query.InternalRequestSender;
import dev.odradek.server.console.query.ProtocolDescriptions;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.json.SchemaName;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Creates, configures and deletes topics, through the handlers that serve Kafka's admin clients.
 */
public record TopicOperations(InternalRequestSender requests, HttpPrincipal principal) {
  private static final byte TOPIC_RESOURCE = 2;
  private static final byte SET = 0;
  private static final byte DELETE = 1;

  @SchemaName("Name")
  public record NamedTopic(String topic) {}

  public record NewTopicSpec(
      String topic,
      @Nullable Integer partitions,
      @Nullable Integer replicas,
      Map<String, String> settings) {}

  /** The configs in {@code reset} go back to their defaults. */
  public record ConfigChanges(String topic, Map<String, String> set, List<String> reset) {}

  @SchemaName("SettingList")
  public record ConfigList(List<ConfigDescription> settings) {}

  /**
   * {@code isOwn} is true if the config is set on this topic. An empty {@code meaning} marks a
   * config that has no effect.
   */
  @SchemaName("SettingState")
  public record ConfigDescription(String name, String value, boolean isOwn, String meaning) {}

  public NamedTopic create(NewTopicSpec input) {
    if (input.replicas != null && input.replicas != input.replicas.shortValue()) {
      throw HttpApiException.invalid("No cluster has room for " + input.replicas + " replicas.");
    }
    var topic =
        new CreatableTopic()
            .name(input.topic)
            .numPartitions(requireNonNullElse(input.partitions, TopicSpec.DEFAULT))
            .replicationFactor(requireNonNullElse(input.replicas, TopicSpec.DEFAULT).shortValue())
            .configs(
                input.settings.entrySet().stream()
                    .map(
                        each ->
                            new CreatableTopicConfig().name(each.getKey()).value(each.getValue()))
                    .toList());
    var result =
        send(
                ApiKey.CREATE_TOPICS,
                new CreateTopicsRequest()
                    .topics(List.of(topic))
                    .timeoutMs(InternalRequestSender.WRITE_TIMEOUT_MS),
                CreateTopicsResponse.class)
            .topics()
            .get(0);
    ProtocolDescriptions.throwIfError(result.errorCode(), result.errorMessage());
    return new NamedTopic(input.topic);
  }

  public NamedTopic delete(NamedTopic input) {
    if (Topic.isInternal(input.topic)) {
      throw HttpApiException.invalid(
          "That topic holds what the coordinators know. If you mean to lose it, use kafka-topics.sh.");
    }
    var result =
        send(
                ApiKey.DELETE_TOPICS,
                new DeleteTopicsRequest().topicNames(List.of(input.topic)),
                DeleteTopicsResponse.class)
            .responses()
            .get(0);
    ProtocolDescriptions.throwIfError(result.errorCode(), result.errorMessage());
    return input;
  }

  public ConfigList describeConfigs(NamedTopic input) {
    var resource =
        new DescribeConfigsResource()
            .resourceType(TOPIC_RESOURCE)
            .resourceName(input.topic)
            .configurationKeys(null);
    var result =
        send(
                ApiKey.DESCRIBE_CONFIGS,
                new DescribeConfigsRequest()
                    .resources(List.of(resource))
                    .includeDocumentation(true),
                DescribeConfigsResponse.class)
            .results()
            .get(0);
    ProtocolDescriptions.throwIfError(result.errorCode(), result.errorMessage());
    return new ConfigList(
        result.configs().stream()
            .map(
                each ->
                    new ConfigDescription(
                        each.name(),
                        requireNonNullElse(each.value(), ""),
                        each.configSource() == ConfigOrigin.Source.TOPIC.id(),
                        TopicConfigKeys.named(each.name()).documentation()))
            .sorted(comparing(ConfigDescription::name))
            .toList());
  }

  public NamedTopic alterConfigs(ConfigChanges input) {
    List<AlterableConfig> changes =
        Stream.concat(
                input.set.entrySet().stream()
                    .map(
                        each ->
                            new AlterableConfig()
                                .name(each.getKey())
                                .configOperation(SET)
                                .value(each.getValue())),
                input.reset.stream()
                    .map(
                        name ->
                            new AlterableConfig().name(name).configOperation(DELETE).value(null)))
            .toList();
    var resource =
        new IncrementalAlterConfigsRequest.AlterConfigsResource()
            .resourceType(TOPIC_RESOURCE)
            .resourceName(input.topic)
            .configs(changes);
    var result =
        send(
                ApiKey.INCREMENTAL_ALTER_CONFIGS,
                new IncrementalAlterConfigsRequest().resources(List.of(resource)),
                IncrementalAlterConfigsResponse.class)
            .responses()
            .get(0);
    ProtocolDescriptions.throwIfError(result.errorCode(), result.errorMessage());
    return new NamedTopic(input.topic);
  }

  private <R> R send(ApiKey api, Message request, Class<R> response) {
    return requests.send(principal, api, api.highestVersion(), request, response);
  }
}
