package dev.odradek.server.lab.rule;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ErrorResponses;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchRequest.FetchTopic;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.FetchResponse.FetchableTopicResponse;
import dev.odradek.protocol.message.ListOffsetsRequest;
import dev.odradek.protocol.message.ListOffsetsResponse;
import dev.odradek.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import dev.odradek.protocol.message.ListOffsetsResponse.ListOffsetsTopicResponse;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.protocol.message.ProduceRequest;
import dev.odradek.protocol.message.ProduceRequest.TopicProduceData;
import dev.odradek.protocol.message.ProduceResponse;
import dev.odradek.protocol.message.ProduceResponse.TopicProduceResponse;
import dev.odradek.protocol.message.ShareAcknowledgeRequest;
import dev.odradek.protocol.message.ShareFetchRequest;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.request.RequestContext;
import dev.odradek.server.request.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fails one request with a rule's error. Clients put many topics into one Produce, Fetch,
 * ListOffsets or Metadata request, so in those only the topics and partitions that the rule selects
 * fail, and the rest are served.
 */
record ErrorInjector(
    Route<?> route,
    RequestContext context,
    RequestSelector selector,
    ErrorCode error,
    ClusterSnapshot snapshot) {
  CompletableFuture<? extends Message> fail(Message request) {
    if (request instanceof ProduceRequest produce) {
      return fail(produce);
    }
    if (request instanceof FetchRequest fetch) {
      return fail(fetch);
    }
    if (request instanceof ListOffsetsRequest lookup) {
      return fail(lookup);
    }
    if (request instanceof MetadataRequest metadata) {
      return fail(metadata);
    }
    if (request instanceof ShareFetchRequest fetch && !ShareErrorInjector.isOfWholeRequest(error)) {
      return new ShareErrorInjector(this).fail(fetch);
    }
    if (request instanceof ShareAcknowledgeRequest acknowledge
        && !ShareErrorInjector.isOfWholeRequest(error)) {
      return new ShareErrorInjector(this).fail(acknowledge);
    }
    return completedFuture(ErrorResponses.of(route.key(), request, error));
  }

  private CompletableFuture<ProduceResponse> fail(ProduceRequest request) {
    if (request.acks() == 0) {
      context.closeAfterResponse("a rule failed a write with acks=0");
    }
    var failed = (ProduceResponse) ErrorResponses.of(route.key(), request, error);
    for (TopicProduceData topic : request.topicData()) {
      topic.partitionData().removeIf(each -> covers(topic.name(), topic.topicId(), each.index()));
    }
    return route
        .handle(context, request)
        .thenApply(
            response -> {
              var served = (ProduceResponse) response;
              for (TopicProduceResponse topic : failed.responses()) {
                var others =
                    served.responses().stream()
                        .filter(
                            each ->
                                nameOf(each.name(), each.topicId())
                                    .equals(nameOf(topic.name(), topic.topicId())))
                        .flatMap(each -> each.partitionResponses().stream());
                var chosen =
                    topic.partitionResponses().stream()
                        .filter(each -> covers(topic.name(), topic.topicId(), each.index()));
                topic.partitionResponses(Stream.concat(chosen, others).toList());
              }
              return served.responses(failed.responses());
            });
  }

  private CompletableFuture<FetchResponse> fail(FetchRequest request) {
    var failed = (FetchResponse) ErrorResponses.of(route.key(), request, error);
    for (FetchTopic topic : request.topics()) {
      topic.partitions().removeIf(each -> covers(topic.topic(), topic.topicId(), each.partition()));
    }
    return route
        .handle(context, request.maxWaitMs(0))
        .thenApply(
            response -> {
              var served = (FetchResponse) response;
              List<FetchableTopicResponse> unmerged = new ArrayList<>(served.responses());
              for (FetchableTopicResponse topic : failed.responses()) {
                // A request can list a topic twice. Its records go into the response only once, or
                // they would be released twice.
                var sameTopic =
                    unmerged.stream()
                        .filter(
                            each ->
                                each.topic().equals(topic.topic())
                                    && each.topicId().equals(topic.topicId()))
                        .toList();
                unmerged.removeAll(sameTopic);
                var chosen =
                    topic.partitions().stream()
                        .filter(
                            each -> covers(topic.topic(), topic.topicId(), each.partitionIndex()));
                topic.partitions(
                    Stream.concat(
                            chosen, sameTopic.stream().flatMap(each -> each.partitions().stream()))
                        .toList());
              }
              return served.responses(failed.responses());
            });
  }

  private CompletableFuture<ListOffsetsResponse> fail(ListOffsetsRequest request) {
    return route
        .handle(context, request)
        .thenApply(
            response -> {
              var served = (ListOffsetsResponse) response;
              for (ListOffsetsTopicResponse topic : served.topics()) {
                topic.partitions(
                    topic.partitions().stream()
                        .map(
                            each ->
                                selector.covers(topic.name(), each.partitionIndex())
                                    ? new ListOffsetsPartitionResponse()
                                        .partitionIndex(each.partitionIndex())
                                        .errorCode(error)
                                    : each)
                        .toList());
              }
              return served;
            });
  }

  /** The response still lists the brokers, or the client would have none to retry with. */
  private CompletableFuture<MetadataResponse> fail(MetadataRequest request) {
    return route
        .handle(context, request.allowAutoTopicCreation(false))
        .thenApply(
            response -> {
              var served = (MetadataResponse) response;
              served.topics().stream()
                  .filter(
                      topic -> covers(topic.name(), topic.topicId(), MessageTargets.WHOLE_TOPIC))
                  .forEach(topic -> topic.errorCode(error).partitions(List.of()));
              return served;
            });
  }

  boolean covers(@Nullable String topic, Uuid topicId, int partition) {
    return selector.covers(nameOf(topic, topicId), partition);
  }

  private String nameOf(@Nullable String topic, Uuid topicId) {
    return MessageTargets.nameOf(topic, topicId, snapshot);
  }
}
