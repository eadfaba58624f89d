package dev.odradek.server.api.topic;

import static dev.odradek.server.config.BrokerConfigKeys.AUTO_CREATE_TOPICS_ENABLE;
import static dev.odradek.server.config.BrokerConfigKeys.DELETE_TOPIC_ENABLE;
import static dev.odradek.server.config.BrokerConfigKeys.MAX_REQUEST_PARTITION_SIZE_LIMIT;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.TopicAdmin;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.server.api.HandlerDependencies;
import dev.odradek.server.api.MetadataBarrier;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.request.AdvertisedEndpoints;
import dev.odradek.server.request.Route;
import java.util.List;

/** The routes of the APIs for topics, and of Metadata and DescribeCluster. */
public final class TopicRoutes {
  private TopicRoutes() {}

  public static List<Route<?>> of(HandlerDependencies broker, AutoTopicCreation autoTopicCreation) {
    MetadataBarrier barrier = broker.barrier();
    BrokerConfig config = broker.config();
    Cluster cluster = broker.cluster();
    AdvertisedEndpoints endpoints = broker.advertisedEndpoints();
    TopicAdmin admin = autoTopicCreation.admin();
    return List.of(
        barrier.always(
            ApiKey.METADATA,
            new MetadataHandler(
                cluster, endpoints, autoTopicCreation, config.get(AUTO_CREATE_TOPICS_ENABLE))),
        barrier.always(ApiKey.DESCRIBE_CLUSTER, new DescribeClusterHandler(cluster, endpoints)),
        barrier.always(
            ApiKey.DESCRIBE_TOPIC_PARTITIONS,
            new DescribeTopicPartitionsHandler(
                cluster, config.get(MAX_REQUEST_PARTITION_SIZE_LIMIT))),
        new Route<>(ApiKey.CREATE_TOPICS, new CreateTopicsHandler(admin)),
        new Route<>(ApiKey.CREATE_PARTITIONS, new CreatePartitionsHandler(admin)),
        barrier.always(
            ApiKey.DELETE_TOPICS, new DeleteTopicsHandler(admin, config.get(DELETE_TOPIC_ENABLE))));
  }
}
