package dev.odradek.server.view;

import static dev.odradek.metadata.access.Operation.READ;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.server.desk.AskRecords;
import dev.odradek.server.desk.Desk;
import dev.odradek.server.desk.Findings;
import dev.odradek.server.desk.Guest;
import dev.odradek.server.desk.Position;
import dev.odradek.server.desk.Problem;
import dev.odradek.server.desk.ShownRecord;
import dev.odradek.server.json.SchemaName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pages through a topic's records, in all of its partitions at once. */
public record RecordView(Desk desk, Guest guest) {
  private static final int USUAL_LIMIT = 50;

  /** The cursor names each one, and has to fit in a URL. */
  private static final int MAX_PARTITIONS = 1000;

  private static final Pattern STEP = Pattern.compile("(\\d{1,9}):(-1|\\d{1,18})");
  private static final long UNSET = -1;

  public record Search(
      String topic,
      @Nullable Integer partition,
      @Nullable Long offset,
      @Nullable Long timestamp,
      boolean latest,
      @Nullable String search,
      @Nullable String cursor,
      @Nullable Integer limit) {}

  public record Place(String topic, int partition, long offset) {}

  /**
   * The cursor is where the next page begins. Partitions are unavailable while their leaders do not
   * answer.
   */
  @SchemaName("RecordPage")
  public record RecordPage(
      List<ShownRecord> records,
      String cursor,
      boolean isAtEnd,
      long scannedRecords,
      List<Integer> unavailable) {}

  public RecordPage page(Search asked) {
    Topic topic = new TopicView(desk, guest).find(asked.topic);
    desk.require(guest, READ, TOPIC, asked.topic);
    List<Placement> partitions = TopicView.partitionsOf(topic, asked.partition);
    check(asked, partitions.size());
    Map<Integer, Long> positions = new TreeMap<>();
    Map<Integer, Long> resumed = parse(requireNonNullElse(asked.cursor, ""));
    Map<Integer, List<Position>> byLeader = new HashMap<>();
    for (Placement partition : partitions) {
      var from =
          new Position(
              partition.index(),
              resumed.getOrDefault(partition.index(), requireNonNullElse(asked.offset, UNSET)));
      positions.put(from.partition(), from.offset());
      byLeader
          .computeIfAbsent(partition.leadership().leader(), leader -> new ArrayList<>())
          .add(from);
    }
    int limit = requireNonNullElse(asked.limit, USUAL_LIMIT);
    Map<Integer, AskRecords> questions = new HashMap<>();
    byLeader.forEach(
        (leader, from) ->
            questions.put(
                leader,
                new AskRecords(
                    asked.topic,
                    from,
                    asked.timestamp,
                    asked.latest,
                    requireNonNullElse(asked.search, ""),
                    limit,
                    AskRecords.PREVIEW_BYTES)));
    Findings found =
        Findings.merge(List.copyOf(desk.askEach(guest, questions).values()), limit, asked.latest);
    Set<Integer> unavailable = new TreeSet<>(positions.keySet());
    for (Position next : found.next()) {
      positions.put(next.partition(), next.offset());
      unavailable.remove(next.partition());
    }
    return new RecordPage(
        found.records(),
        positions.entrySet().stream()
            .map(each -> each.getKey() + ":" + each.getValue())
            .collect(joining(",")),
        found.unfinished().isEmpty() && unavailable.isEmpty(),
        found.scannedRecords(),
        List.copyOf(unavailable));
  }

  private static void check(Search asked, int partitions) {
    if (partitions > MAX_PARTITIONS) {
      throw Problem.invalid(
          "The topic has over "
              + MAX_PARTITIONS
              + " partitions, too many to read at once. Choose one.");
    }
    List<Long> starts = Stream.of(asked.offset, asked.timestamp).filter(Objects::nonNull).toList();
    if (starts.size() + (asked.latest ? 1 : 0) > 1
        || starts.stream().anyMatch(start -> start < 0)) {
      throw Problem.invalid("Give at most one of latest, offset and timestamp, and none below 0.");
    }
  }

  private static Map<Integer, Long> parse(String cursor) {
    Map<Integer, Long> positions = new HashMap<>();
    for (String text : cursor.isEmpty() ? new String[0] : cursor.split(",", -1)) {
      Matcher step = STEP.matcher(text);
      if (!step.matches()) {
        throw Problem.invalid(
            "The cursor has to be that of an earlier page: partition:offset, with commas.");
      }
      positions.put(Integer.valueOf(step.group(1)), Long.valueOf(step.group(2)));
    }
    return positions;
  }

  public ShownRecord one(Place asked) {
    Topic topic = new TopicView(desk, guest).find(asked.topic);
    int leader = TopicView.leaderOf(topic, TopicView.partitionsOf(topic, asked.partition).get(0));
    var question =
        new AskRecords(
            asked.topic,
            List.of(new Position(asked.partition, asked.offset)),
            null,
            false,
            "",
            1,
            AskRecords.WHOLE_BYTES);
    return desk.ask(leader, guest, question).records().stream()
        .filter(record -> record.offset() == asked.offset)
        .findAny()
        .orElseThrow(
            () ->
                new Problem(
                    OFFSET_OUT_OF_RANGE,
                    "%s-%d has no record at offset %d. It may have been deleted or compacted away."
                        .formatted(asked.topic, asked.partition, asked.offset)));
  }
}
