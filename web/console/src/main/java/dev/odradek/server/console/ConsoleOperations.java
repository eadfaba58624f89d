package dev.odradek.server.console;

import dev.odradek.server.console.query.ConnectionsQuery;
import dev.odradek.server.console.query.DeleteGroupCommand;
import dev.odradek.server.console.query.FailedRequestsQuery;
import dev.odradek.server.console.query.OffsetsForTimeQuery;
import dev.odradek.server.console.query.RecordDetail;
import dev.odradek.server.console.view.ClientView;
import dev.odradek.server.console.view.ClusterView;
import dev.odradek.server.console.view.GroupView;
import dev.odradek.server.console.view.OffsetReset;
import dev.odradek.server.console.view.RecordView;
import dev.odradek.server.console.view.RecordWriter;
import dev.odradek.server.console.view.TopicExport;
import dev.odradek.server.console.view.TopicOperations;
import dev.odradek.server.console.view.TopicView;
import dev.odradek.server.http.ApiOperation;
import java.util.List;
import java.util.function.Supplier;

/**
 * The operations of the JSON API. Routing, the parsing of input and the OpenAPI description are all
 * derived from this list.
 */
final class ConsoleOperations {
  private ConsoleOperations() {}

  static List<ApiOperation<?, ?>> on(Supplier<ConsoleBackend> backend) {
    return List.of(
        new ApiOperation<>(
            "GET /cluster",
            "The brokers, their counts since they started, and all that is unhealthy.",
            ApiOperation.NoInput.class,
            ClusterView.Overview.class,
            (principal, input) -> backend.get().clusterView(principal).overview()),
        new ApiOperation<>(
            "GET /topics",
            "Topics by name. A page has 50 by default, and at most 1,000.",
            TopicView.Search.class,
            TopicView.TopicList.class,
            (principal, search) -> backend.get().topicView(principal).list(search)),
        new ApiOperation<>(
            "POST /topics",
            "Creates a topic.",
            TopicOperations.NewTopicSpec.class,
            TopicOperations.NamedTopic.class,
            (principal, input) -> backend.get().topicOperations(principal).create(input)),
        new ApiOperation<>(
            "GET /topics/{topic}",
            "A page of a topic's partitions, with each replica's end offset.",
            TopicView.PartitionPage.class,
            TopicView.TopicDetail.class,
            (principal, input) -> backend.get().topicView(principal).describe(input)),
        new ApiOperation<>(
            "DELETE /topics/{topic}",
            "Deletes a topic and its records.",
            TopicOperations.NamedTopic.class,
            TopicOperations.NamedTopic.class,
            (principal, name) -> backend.get().topicOperations(principal).delete(name)),
        new ApiOperation<>(
            "GET /topics/{topic}/settings",
            "A topic's configs. One with no meaning has no effect.",
            TopicOperations.NamedTopic.class,
            TopicOperations.ConfigList.class,
            (principal, name) -> backend.get().topicOperations(principal).describeConfigs(name)),
        new ApiOperation<>(
            "PATCH /topics/{topic}/settings",
            "Sets some configs, and resets others to their defaults.",
            TopicOperations.ConfigChanges.class,
            TopicOperations.NamedTopic.class,
            (principal, input) -> backend.get().topicOperations(principal).alterConfigs(input)),
        new ApiOperation<>(
            "GET /topics/{topic}/records",
            "Up to 500 records, from the start, an offset or a time in ms, or the latest. Keys and values are cut at 1 KiB. A search looks at keys, values and headers, in any case. Pass the cursor to go on, until isAtEnd.",
            RecordView.Search.class,
            RecordView.RecordPage.class,
            (principal, search) -> backend.get().recordView(principal).page(search)),
        ApiOperation.takingLines(
            "POST /topics/{topic}/records",
            "Writes a record, an array of records or JSON Lines with acks=all, once all are checked. With no partition, a key chooses one as in the Java producer.",
            TopicOperations.NamedTopic.class,
            RecordWriter.NewRecord.class,
            RecordWriter.Written.class,
            (principal, name, body) ->
                backend.get().recordWriter(principal).write(name.topic(), body)),
        ApiOperation.givingLines(
            "GET /topics/{topic}/export",
            "The committed records of a topic or of one partition, as a seed file.",
            TopicExport.Selection.class,
            (principal, selection) -> backend.get().topicExport(principal, selection)),
        new ApiOperation<>(
            "GET /topics/{topic}/records/{partition}/{offset}",
            "One record, with up to 2 MiB of its key and of its value.",
            RecordView.RecordId.class,
            RecordDetail.class,
            (principal, input) -> backend.get().recordView(principal).describe(input)),
        new ApiOperation<>(
            "GET /groups",
            "Groups by id, with their lag. The protocol is classic, consumer, share or streams.",
            GroupView.Search.class,
            GroupView.GroupList.class,
            (principal, search) -> backend.get().groupView(principal).list(search)),
        new ApiOperation<>(
            "GET /groups/{group}",
            "A group's members, their partitions or tasks, its lag, and why it last rebalanced.",
            GroupView.Id.class,
            GroupView.GroupDetail.class,
            (principal, id) -> backend.get().groupView(principal).describe(id)),
        new ApiOperation<>(
            "DELETE /groups/{group}",
            "Deletes a group with no members, and its offsets or its delivery state.",
            GroupView.Id.class,
            DeleteGroupCommand.DeletedGroup.class,
            (principal, id) -> backend.get().groupView(principal).delete(id)),
        new ApiOperation<>(
            "POST /groups/{group}/offsets",
            "Resets the offsets of a group with no members, in one topic. The value is the offset, or the time in ms.",
            OffsetReset.ResetSpec.class,
            OffsetsForTimeQuery.PartitionOffsets.class,
            (principal, input) -> backend.get().offsetReset(principal).reset(input)),
        new ApiOperation<>(
            "GET /clients",
            "Open connections, and each broker's last 100 closed ones.",
            ClientView.Search.class,
            ConnectionsQuery.Connections.class,
            (principal, search) -> backend.get().clientView(principal).list(search)),
        new ApiOperation<>(
            "GET /clients/{broker}/{connection}",
            "A connection's last 16 requests.",
            ClientView.Id.class,
            ConnectionsQuery.ClientConnection.class,
            (principal, id) -> backend.get().clientView(principal).describe(id)),
        new ApiOperation<>(
            "GET /refusals",
            "The last 100 requests that were answered with an error.",
            ApiOperation.NoInput.class,
            FailedRequestsQuery.FailedRequests.class,
            (principal, input) -> backend.get().clientView(principal).failedRequests()));
  }
}
