package dev.odradek.server.api.config;

import static dev.odradek.metadata.security.AclOperation.ALTER_CONFIGS;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.admin.ConfigAdmin;
import dev.odradek.metadata.admin.TopicAdmin;
import dev.odradek.metadata.cluster.ConfigResource;
import dev.odradek.metadata.security.AclOperation;
import dev.odradek.metadata.security.ResourceType;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.DynamicBrokerConfig;
import dev.odradek.server.request.RequestContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the resources that the config APIs name, and alters their configs.
 *
 * @param brokerConfigValidator throws for a broker config that parses but would not work
 */
record ConfigResources(
    Cluster cluster, DynamicBrokerConfig liveConfig, Consumer<BrokerConfig> brokerConfigValidator) {
  static final byte TOPIC = 2;
  static final byte BROKER = 4;
  static final byte BROKER_LOGGER = 8;
  static final byte GROUP = 32;

  /**
   * Parses one resource's changes from a request. Parsing is deferred, so that authorization errors
   * come first.
   */
  interface OpsParser {
    List<AlterConfigOp> parse() throws ApiException;
  }

  /** The changes that a request makes to one resource. */
  record Change(byte type, String name, OpsParser ops) {
    Map.Entry<Byte, String> target() {
      return Map.entry(type, name);
    }
  }

  /** The result of altering one resource. */
  record Result(byte type, String name, ErrorCode error, @Nullable String message) {}

  static void authorize(RequestContext context, AclOperation operation, byte type, String name)
      throws ApiException {
    switch (type) {
      case TOPIC -> context.authorizeOrThrow(operation, ResourceType.TOPIC, name);
      case GROUP -> context.authorizeOrThrow(operation, ResourceType.GROUP, name);
      default ->
          context.authorizeOrThrow(operation, ResourceType.CLUSTER, ResourceType.CLUSTER_NAME);
    }
  }

  ConfigurableResource find(byte type, String name) throws ApiException {
    return switch (type) {
      case TOPIC -> new TopicConfigResource(name, cluster, liveConfig.topicDefaults());
      case BROKER ->
          new BrokerConfigResource(
              name.isEmpty()
                  ? ConfigResource.DEFAULT_BROKER
                  : ConfigResource.broker(requireOwnBrokerId(name)),
              liveConfig,
              brokerConfigValidator);
      case BROKER_LOGGER ->
          new BrokerLoggerResource(ConfigResource.loggersOf(requireOwnBrokerId(name)));
      case GROUP -> new GroupConfigResource(name, cluster, liveConfig.current());
      default ->
          throw new ApiException(
              INVALID_REQUEST, "Only topics, groups, brokers and loggers have configs here.");
    };
  }

  private int requireOwnBrokerId(String name) throws ApiException {
    int id = liveConfig.current().nodeId();
    if (!name.equals(String.valueOf(id))) {
      throw new ApiException(
          INVALID_REQUEST, "This is broker " + id + ", not " + quote(name) + ". Ask that broker.");
    }
    return id;
  }

  /**
   * Alters each resource atomically, and independently of the others.
   *
   * @param replacesAll whether keys that are not named are deleted
   */
  CompletableFuture<List<Result>> alter(
      RequestContext context, List<Change> changes, boolean replacesAll, boolean validateOnly) {
    return Futures.all(
        changes.stream()
            .collect(groupingBy(Change::target, LinkedHashMap::new, toList()))
            .values()
            .stream()
            .map(
                occurrences ->
                    alterOne(context, occurrences, replacesAll, validateOnly)
                        .thenApply(rejection -> result(occurrences.get(0), rejection)))
            .toList());
  }

  private static Result result(Change change, Optional<ApiException> rejection) {
    return new Result(
        change.type(),
        change.name(),
        rejection.map(ApiException::error).orElse(NONE),
        rejection.map(ApiException::getMessage).orElse(null));
  }

  private CompletableFuture<Optional<ApiException>> alterOne(
      RequestContext context, List<Change> occurrences, boolean replacesAll, boolean validateOnly) {
    Change change = occurrences.get(0);
    try {
      authorize(context, ALTER_CONFIGS, change.type(), change.name());
      List<AlterConfigOp> ops = change.ops().parse();
      if (occurrences.size() > 1
          || ops.stream().map(AlterConfigOp::name).distinct().count() < ops.size()) {
        throw new ApiException(
            INVALID_REQUEST,
            "The request names this resource, or one of its configs, more than once.");
      }
      if (replacesAll && change.type() == BROKER_LOGGER) {
        throw new ApiException(
            INVALID_REQUEST, "Loggers are changed only with IncrementalAlterConfigs.");
      }
      ConfigurableResource resource = find(change.type(), change.name());
      return new ConfigAdmin(cluster)
          .alter(
              resource.id(),
              stored -> resource.alter(replacesAll ? Map.of() : stored, ops),
              validateOnly)
          .thenApply(
              rejection -> {
                if (rejection.isEmpty() && !validateOnly) {
                  TopicAdmin.warnOfIneffectiveConfigs(
                      change.type() == TOPIC ? "Topic " + change.name() : "The broker",
                      resource.keysWithoutEffect(ops));
                }
                return rejection;
              });
    } catch (ApiException rejection) {
      return completedFuture(Optional.of(rejection));
    }
  }
}
