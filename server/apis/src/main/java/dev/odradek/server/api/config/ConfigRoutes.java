package dev.odradek.server.api.config;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.server.api.HandlerDependencies;
import dev.odradek.server.api.MetadataBarrier;
import dev.odradek.server.config.DynamicBrokerConfig;
import dev.odradek.server.request.Route;
import dev.odradek.server.security.ListenerSecurityRegistry;
import java.util.List;

/** The routes of the APIs that describe and alter configs. */
public final class ConfigRoutes {
  private ConfigRoutes() {}

  public static List<Route<?>> of(
      HandlerDependencies broker,
      DynamicBrokerConfig liveConfig,
      ListenerSecurityRegistry securityRegistry) {
    MetadataBarrier barrier = broker.barrier();
    var resources =
        new ConfigResources(
            broker.cluster(), liveConfig, securityRegistry::validateReconfiguration);
    return List.of(
        barrier.always(ApiKey.DESCRIBE_CONFIGS, new DescribeConfigsHandler(resources)),
        new Route<>(ApiKey.ALTER_CONFIGS, new AlterConfigsHandler(resources)),
        new Route<>(
            ApiKey.INCREMENTAL_ALTER_CONFIGS, new IncrementalAlterConfigsHandler(resources)),
        barrier.always(
            ApiKey.LIST_CONFIG_RESOURCES, new ListConfigResourcesHandler(broker.cluster())));
  }
}
