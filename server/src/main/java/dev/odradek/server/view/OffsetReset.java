package dev.odradek.server.view;

import static dev.odradek.metadata.access.Operation.READ;
import static dev.odradek.metadata.access.ResourceType.GROUP;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.replica.read.OffsetLookup;
import dev.odradek.server.desk.AskOffsetsAt;
import dev.odradek.server.desk.AskToCommit;
import dev.odradek.server.desk.Desk;
import dev.odradek.server.desk.Guest;
import dev.odradek.server.desk.Position;
import dev.odradek.server.desk.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Moves the offsets of a group that has no members. */
public record OffsetReset(Desk desk, Guest guest) {
  public enum Target {
    EARLIEST,
    LATEST,
    OFFSET,
    TIMESTAMP
  }

  /** The value is the offset or the time. An offset outside a partition becomes its nearest end. */
  public record Wish(
      String group, String topic, @Nullable Integer partition, Target to, @Nullable Long value) {}

  public AskOffsetsAt.Positions apply(Wish wish) {
    if ((wish.to == Target.OFFSET || wish.to == Target.TIMESTAMP)
        ? wish.value == null || wish.value < 0
        : wish.value != null) {
      throw Problem.invalid(
          "Give a value of 0 or more for an offset or a timestamp, and none for earliest or latest.");
    }
    desk.require(guest, READ, GROUP, wish.group);
    var groups = new GroupView(desk, guest);
    int coordinator = groups.describe(new GroupView.Id(wish.group)).summary().coordinator();
    Topic topic = new TopicView(desk, guest).find(wish.topic);
    List<Position> positions = new ArrayList<>();
    TopicView.partitionsOf(topic, wish.partition).stream()
        .collect(
            groupingBy(
                partition -> TopicView.leaderOf(topic, partition),
                mapping(Placement::index, toList())))
        .forEach(
            (leader, indexes) ->
                positions.addAll(
                    find(
                        wish,
                        time ->
                            desk.ask(leader, guest, new AskOffsetsAt(wish.topic, indexes, time))
                                .positions())));
    positions.sort(comparingInt(Position::partition));
    return desk.ask(coordinator, guest, new AskToCommit(wish.group, wish.topic, positions));
  }

  private static List<Position> find(Wish wish, LongFunction<List<Position>> at) {
    return switch (wish.to) {
      case EARLIEST -> at.apply(OffsetLookup.EARLIEST);
      case LATEST -> at.apply(OffsetLookup.LATEST);
      case TIMESTAMP -> at.apply(requireNonNull(wish.value));
      case OFFSET -> {
        long offset = requireNonNull(wish.value);
        List<Position> starts = at.apply(OffsetLookup.EARLIEST);
        List<Position> ends = at.apply(OffsetLookup.LATEST);
        yield IntStream.range(0, starts.size())
            .mapToObj(
                i ->
                    new Position(
                        starts.get(i).partition(),
                        Math.min(Math.max(offset, starts.get(i).offset()), ends.get(i).offset())))
            .toList();
      }
    };
  }
}
