package dev.odradek.server.api.topic;

import static dev.odradek.metadata.security.AclOperation.CREATE;
import static dev.odradek.metadata.security.AclOperation.DESCRIBE_CONFIGS;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_CONFIG;
import static dev.odradek.protocol.ErrorCode.INVALID_REPLICA_ASSIGNMENT;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.admin.TopicAdmin;
import dev.odradek.metadata.admin.TopicResult;
import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.ConfigOrigin;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.config.TopicConfigKeys;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.CreateTopicsRequest;
import dev.odradek.protocol.message.CreateTopicsRequest.CreatableReplicaAssignment;
import dev.odradek.protocol.message.CreateTopicsRequest.CreatableTopic;
import dev.odradek.protocol.message.CreateTopicsRequest.CreatableTopicConfig;
import dev.odradek.protocol.message.CreateTopicsResponse;
import dev.odradek.protocol.message.CreateTopicsResponse.CreatableTopicConfigs;
import dev.odradek.protocol.message.CreateTopicsResponse.CreatableTopicResult;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** CreateTopics, v0-7. v1 can validate only; v5 returns the topic's config; v7 its id. */
record CreateTopicsHandler(TopicAdmin admin) implements ApiHandler<CreateTopicsRequest> {
  @Override
  public CompletableFuture<CreateTopicsResponse> handle(
      RequestContext context, CreateTopicsRequest request) {
    List<CreatableTopicResult> responses = new ArrayList<>();
    List<TopicSpec> specs = new ArrayList<>();
    request.topics().stream()
        .collect(groupingBy(CreatableTopic::name, LinkedHashMap::new, toList()))
        .forEach(
            (name, occurrences) -> {
              try {
                if (!context.isPermittedOnCluster(CREATE)) {
                  context.authorizeOrThrow(CREATE, TOPIC, name);
                }
                specs.add(toSpec(occurrences));
              } catch (ApiException rejection) {
                responses.add(
                    describe(
                        context, name, TopicResult.rejected(rejection), request.validateOnly()));
              }
            });
    return admin
        .create(specs, request.validateOnly(), request.timeoutMs())
        .thenApply(
            results -> {
              for (int i = 0; i < specs.size(); i++) {
                responses.add(
                    describe(context, specs.get(i).name(), results.get(i), request.validateOnly()));
              }
              return new CreateTopicsResponse().topics(responses);
            });
  }

  private static TopicSpec toSpec(List<CreatableTopic> occurrences) throws ApiException {
    if (occurrences.size() > 1) {
      throw new ApiException(INVALID_REQUEST, "The request names this topic more than once.");
    }
    CreatableTopic topic = occurrences.get(0);
    Map<Integer, List<Integer>> assignment = new HashMap<>();
    for (CreatableReplicaAssignment each : topic.assignments()) {
      if (assignment.put(each.partitionIndex(), each.brokerIds()) != null) {
        throw new ApiException(
            INVALID_REPLICA_ASSIGNMENT,
            "Partition " + each.partitionIndex() + " is assigned more than once.");
      }
    }
    Map<String, String> config = new HashMap<>();
    for (CreatableTopicConfig each : topic.configs()) {
      String value = each.value();
      if (value == null) {
        throw new ApiException(
            INVALID_CONFIG,
            "The config " + quote(each.name()) + " is null. Give it a value, or leave it out.");
      }
      config.put(each.name(), value);
    }
    return new TopicSpec(
        topic.name(), topic.numPartitions(), topic.replicationFactor(), assignment, config);
  }

  private CreatableTopicResult describe(
      RequestContext context, String name, TopicResult result, boolean validateOnly) {
    var response =
        new CreatableTopicResult()
            .name(name)
            .errorCode(result.error())
            .errorMessage(result.message());
    Topic topic = result.topic();
    if (topic == null) {
      return response;
    }
    response.topicId(validateOnly ? Uuid.ZERO : topic.id());
    if (!context.permissions().permits(DESCRIBE_CONFIGS, TOPIC, name)) {
      return response.topicConfigErrorCode(TOPIC_AUTHORIZATION_FAILED);
    }
    TopicConfig config = admin.creationConfig().currentDefaults().overriddenBy(topic.configs());
    return response
        .numPartitions(topic.partitions().size())
        .replicationFactor((short) topic.partitions().get(0).replicas().size())
        .configs(
            TopicConfigKeys.ALL.stream()
                .map(
                    key ->
                        new CreatableTopicConfigs()
                            .name(key.name())
                            .value(config.text(key))
                            .configSource(ConfigOrigin.sourceOf(config.origins(key)).id()))
                .toList());
  }
}
