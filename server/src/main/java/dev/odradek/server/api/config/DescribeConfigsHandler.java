package dev.odradek.server.api.config;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.admin.TopicName;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.settings.Origin;
import dev.odradek.metadata.settings.Setting;
import dev.odradek.metadata.settings.TopicSetting;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.protocol.message.DescribeConfigsRequest;
import dev.odradek.protocol.message.DescribeConfigsRequest.DescribeConfigsResource;
import dev.odradek.protocol.message.DescribeConfigsResponse;
import dev.odradek.protocol.message.DescribeConfigsResponse.DescribeConfigsResourceResult;
import dev.odradek.protocol.message.DescribeConfigsResponse.DescribeConfigsResult;
import dev.odradek.protocol.message.DescribeConfigsResponse.DescribeConfigsSynonym;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import dev.odradek.server.settings.BrokerSettings;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** DescribeConfigs, v0-4. v1 adds sources and synonyms; v3 types and documentation. */
public record DescribeConfigsHandler(Cluster cluster, BrokerSettings broker)
    implements ApiHandler<DescribeConfigsRequest> {
  private static final byte TOPIC = 2;
  private static final byte BROKER = 4;

  private record Shown(Setting setting, @Nullable String text, List<Origin> origins) {}

  @Override
  public CompletableFuture<DescribeConfigsResponse> handle(
      Caller caller, DescribeConfigsRequest request) {
    Set<String> seen = new HashSet<>();
    return completedFuture(
        new DescribeConfigsResponse()
            .results(
                request.resources().stream()
                    .filter(
                        resource ->
                            seen.add(resource.resourceType() + " " + resource.resourceName()))
                    .map(resource -> describe(resource, request))
                    .toList()));
  }

  private DescribeConfigsResult describe(
      DescribeConfigsResource resource, DescribeConfigsRequest request) {
    var result =
        new DescribeConfigsResult()
            .resourceType(resource.resourceType())
            .resourceName(resource.resourceName());
    Set<String> keys = Set.copyOf(requireNonNullElse(resource.configurationKeys(), List.of()));
    try {
      Stream<Shown> all =
          switch (resource.resourceType()) {
            case TOPIC -> ofTopic(resource.resourceName());
            case BROKER -> ofBroker(resource.resourceName());
            default ->
                throw new Refusal(INVALID_REQUEST, "Only topics and brokers have settings here.");
          };
      return result
          .errorMessage(null)
          .configs(
              all.filter(shown -> keys.isEmpty() || keys.contains(shown.setting().name()))
                  .map(
                      shown -> describe(shown, request).readOnly(resource.resourceType() == BROKER))
                  .toList());
    } catch (Refusal refusal) {
      return result.errorCode(refusal.error()).errorMessage(refusal.getMessage());
    }
  }

  private Stream<Shown> ofTopic(String name) throws Refusal {
    TopicName.check(name);
    Topic topic = cluster.snapshot().topic(name);
    if (topic == null) {
      throw new Refusal(UNKNOWN_TOPIC_OR_PARTITION, "Topic '" + name + "' does not exist.");
    }
    TopicSettings settings = broker.topicDefaults().overriddenBy(topic.settings());
    return Stream.of(TopicSetting.values())
        .map(each -> new Shown(each.setting(), settings.text(each), settings.origins(each)));
  }

  private Stream<Shown> ofBroker(String name) throws Refusal {
    if (name.isEmpty()) {
      return Stream.empty(); // It asks for the defaults that were set while the cluster ran.
    }
    if (!name.equals(String.valueOf(broker.nodeId()))) {
      throw new Refusal(
          INVALID_REQUEST,
          "This is broker " + broker.nodeId() + ", not " + quote(name) + ". Ask that broker.");
    }
    return BrokerSettings.DECLARED.values().stream()
        .map(setting -> new Shown(setting, broker.text(setting), broker.origins(setting)));
  }

  @SuppressWarnings("EnumOrdinal") // Types are declared in id order.
  private static DescribeConfigsResourceResult describe(
      Shown shown, DescribeConfigsRequest request) {
    Setting setting = shown.setting();
    Origin.Source source = Origin.sourceOf(shown.origins());
    List<Origin> synonyms = request.includeSynonyms() ? shown.origins() : List.of();
    String meaning =
        setting.meaning().isEmpty() ? "Stored and shown, but has no effect." : setting.meaning();
    return new DescribeConfigsResourceResult()
        .name(setting.name())
        .value(shown.text())
        .isDefault(source == Origin.Source.DEFAULT)
        .configSource(source.id())
        .configType((byte) setting.domain().type().ordinal())
        .documentation(request.includeDocumentation() ? meaning : null)
        .synonyms(
            synonyms.stream()
                .map(
                    origin ->
                        new DescribeConfigsSynonym()
                            .name(origin.name())
                            .value(origin.text())
                            .source(origin.source().id()))
                .toList());
  }
}
