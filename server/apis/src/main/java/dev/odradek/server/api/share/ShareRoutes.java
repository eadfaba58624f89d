package dev.odradek.server.api.share;

import dev.odradek.protocol.message.AlterShareGroupOffsetsRequest;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.DeleteShareGroupOffsetsRequest;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsRequest;
import dev.odradek.protocol.message.ShareAcknowledgeRequest;
import dev.odradek.protocol.message.ShareFetchRequest;
import dev.odradek.protocol.message.ShareGroupHeartbeatRequest;
import dev.odradek.protocol.message.WriteShareGroupStateRequest;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.api.BrokerTopicMetrics;
import dev.odradek.server.api.MetadataBarrier;
import dev.odradek.server.request.AdvertisedEndpoints;
import dev.odradek.server.request.RequestContext;
import dev.odradek.server.request.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * The routes of the APIs for share groups. A handler is made when its request arrives, so that a
 * broker without share groups loads none.
 */
public record ShareRoutes(
    ShareService service,
    AdvertisedEndpoints advertisedEndpoints,
    BrokerTopicMetrics topicMetrics) {
  public List<Route<?>> all(MetadataBarrier barrier) {
    List<Route<?>> routes = new ArrayList<>();
    Predicate<Message> needsCatchUp = this::needsCatchUp;
    for (ApiKey api :
        List.of(
            ApiKey.SHARE_GROUP_HEARTBEAT,
            ApiKey.SHARE_FETCH,
            ApiKey.SHARE_ACKNOWLEDGE,
            ApiKey.DESCRIBE_SHARE_GROUP_OFFSETS,
            ApiKey.ALTER_SHARE_GROUP_OFFSETS,
            ApiKey.DELETE_SHARE_GROUP_OFFSETS,
            ApiKey.INITIALIZE_SHARE_GROUP_STATE,
            ApiKey.READ_SHARE_GROUP_STATE,
            ApiKey.WRITE_SHARE_GROUP_STATE,
            ApiKey.DELETE_SHARE_GROUP_STATE)) {
      routes.add(
          barrier.when(api, needsCatchUp, (context, request) -> handle(api, context, request)));
    }
    return routes;
  }

  /**
   * The requests that keep coming wait only where they begin something, so that it starts under the
   * group's latest configs.
   */
  private boolean needsCatchUp(Message message) {
    if (message instanceof ShareFetchRequest request) {
      return request.shareSessionEpoch() == ShareSessions.OPEN_EPOCH
          || request.topics().stream()
              .flatMap(topic -> topic.partitions().stream())
              .anyMatch(each -> each.acknowledgementBatches().isEmpty());
    }
    if (message instanceof ShareGroupHeartbeatRequest request) {
      return request.subscribedTopicNames() != null;
    }
    return !(message instanceof ShareAcknowledgeRequest
        || message instanceof WriteShareGroupStateRequest);
  }

  private CompletableFuture<? extends Message> handle(
      ApiKey api, RequestContext context, Message request) {
    ShareService.Components parts = service.components();
    ShareDependencies broker = parts.offsets().broker();
    return switch (api) {
      case SHARE_FETCH ->
          new ShareFetchHandler(broker, parts.sessions(), advertisedEndpoints, topicMetrics)
              .handle(context, (ShareFetchRequest) request);
      case SHARE_ACKNOWLEDGE ->
          new ShareAcknowledgeHandler(broker, parts.sessions(), advertisedEndpoints)
              .handle(context, (ShareAcknowledgeRequest) request);
      case SHARE_GROUP_HEARTBEAT ->
          new ShareGroupHeartbeatHandler(broker, parts.offsets().state())
              .handle(context, (ShareGroupHeartbeatRequest) request);
      case DESCRIBE_SHARE_GROUP_OFFSETS ->
          new DescribeShareGroupOffsetsHandler(broker.cluster(), parts.offsets())
              .handle(context, (DescribeShareGroupOffsetsRequest) request);
      case ALTER_SHARE_GROUP_OFFSETS ->
          new AlterShareGroupOffsetsHandler(broker.cluster(), parts.offsets())
              .handle(context, (AlterShareGroupOffsetsRequest) request);
      case DELETE_SHARE_GROUP_OFFSETS ->
          new DeleteShareGroupOffsetsHandler(broker.cluster(), parts.offsets())
              .handle(context, (DeleteShareGroupOffsetsRequest) request);
      default ->
          new ShareStateHandler(parts.coordinator(), broker.cluster())
              .handle(api, context, request);
    };
  }
}
