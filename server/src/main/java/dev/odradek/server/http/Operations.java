package dev.odradek.server.http;

import dev.odradek.server.desk.AskClients;
import dev.odradek.server.desk.AskOffsetsAt;
import dev.odradek.server.desk.AskRefusals;
import dev.odradek.server.desk.Desk;
import dev.odradek.server.desk.Position;
import dev.odradek.server.desk.ShownRecord;
import dev.odradek.server.view.ClientView;
import dev.odradek.server.view.ClusterView;
import dev.odradek.server.view.GroupView;
import dev.odradek.server.view.OffsetReset;
import dev.odradek.server.view.RecordView;
import dev.odradek.server.view.RecordWriter;
import dev.odradek.server.view.TopicChanges;
import dev.odradek.server.view.TopicView;
import java.util.List;
import java.util.function.Supplier;

/** The JSON API: one entry for each operation, from which its description is derived too. */
final class Operations {
  private Operations() {}

  static List<WebOperation<?, ?>> on(Supplier<Desk> desk) {
    return List.of(
        new WebOperation<>(
            "GET /cluster",
            "The brokers, their counts since they started, and all that is unhealthy.",
            WebOperation.Nothing.class,
            ClusterView.Overview.class,
            (guest, nothing) -> new ClusterView(desk.get(), guest).overview()),
        new WebOperation<>(
            "GET /topics",
            "Topics by name. A page has 50 by default, and at most 1,000.",
            TopicView.Search.class,
            TopicView.TopicList.class,
            (guest, search) -> new TopicView(desk.get(), guest).list(search)),
        new WebOperation<>(
            "POST /topics",
            "Creates a topic.",
            TopicChanges.Wish.class,
            TopicChanges.Name.class,
            (guest, wish) -> new TopicChanges(desk.get(), guest).create(wish)),
        new WebOperation<>(
            "GET /topics/{topic}",
            "A page of a topic's partitions, with each replica's end offset.",
            TopicView.Choice.class,
            TopicView.TopicDetail.class,
            (guest, choice) -> new TopicView(desk.get(), guest).describe(choice)),
        new WebOperation<>(
            "DELETE /topics/{topic}",
            "Deletes a topic and its records.",
            TopicChanges.Name.class,
            TopicChanges.Name.class,
            (guest, name) -> new TopicChanges(desk.get(), guest).delete(name)),
        new WebOperation<>(
            "GET /topics/{topic}/settings",
            "A topic's settings. One with no meaning has no effect.",
            TopicChanges.Name.class,
            TopicChanges.SettingList.class,
            (guest, name) -> new TopicChanges(desk.get(), guest).settings(name)),
        new WebOperation<>(
            "PATCH /topics/{topic}/settings",
            "Sets some settings, and resets others to their defaults.",
            TopicChanges.Edits.class,
            TopicChanges.Name.class,
            (guest, edits) -> new TopicChanges(desk.get(), guest).configure(edits)),
        new WebOperation<>(
            "GET /topics/{topic}/records",
            "Up to 500 records, from the start, an offset or a time in ms, or the latest. Keys and values are cut at 1 KiB. A search looks at keys, values and headers, in any case. Pass the cursor to go on, until isAtEnd.",
            RecordView.Search.class,
            RecordView.RecordPage.class,
            (guest, search) -> new RecordView(desk.get(), guest).page(search)),
        new WebOperation<>(
            "POST /topics/{topic}/records",
            "Writes a record with acks=all. With no partition, its key chooses one as in the Java producer.",
            RecordWriter.Draft.class,
            Position.class,
            (guest, draft) -> new RecordWriter(desk.get(), guest).write(draft)),
        new WebOperation<>(
            "GET /topics/{topic}/records/{partition}/{offset}",
            "One record, with up to 2 MiB of its key and of its value.",
            RecordView.Place.class,
            ShownRecord.class,
            (guest, place) -> new RecordView(desk.get(), guest).one(place)),
        new WebOperation<>(
            "GET /groups",
            "Consumer groups by id, with their lag.",
            GroupView.Search.class,
            GroupView.GroupList.class,
            (guest, search) -> new GroupView(desk.get(), guest).list(search)),
        new WebOperation<>(
            "GET /groups/{group}",
            "A group's members, their partitions, its lag, and why it last rebalanced.",
            GroupView.Id.class,
            GroupView.GroupDetail.class,
            (guest, id) -> new GroupView(desk.get(), guest).describe(id)),
        new WebOperation<>(
            "POST /groups/{group}/offsets",
            "Resets the offsets of a group with no members, in one topic. The value is the offset, or the time in ms.",
            OffsetReset.Wish.class,
            AskOffsetsAt.Positions.class,
            (guest, wish) -> new OffsetReset(desk.get(), guest).apply(wish)),
        new WebOperation<>(
            "GET /clients",
            "Open connections, and each broker's last 100 closed ones.",
            ClientView.Search.class,
            AskClients.Connections.class,
            (guest, search) -> new ClientView(desk.get(), guest).list(search)),
        new WebOperation<>(
            "GET /clients/{broker}/{connection}",
            "A connection's last 16 requests.",
            ClientView.Id.class,
            AskClients.Client.class,
            (guest, id) -> new ClientView(desk.get(), guest).describe(id)),
        new WebOperation<>(
            "GET /refusals",
            "The last 100 requests that were answered with an error.",
            WebOperation.Nothing.class,
            AskRefusals.Refusals.class,
            (guest, nothing) -> new ClientView(desk.get(), guest).refusals()));
  }
}
