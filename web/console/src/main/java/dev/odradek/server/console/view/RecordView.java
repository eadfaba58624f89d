package dev.odradek.server.console.view;

import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.server.console.query.ConsoleAuthorizer;
import dev.odradek.server.console.query.PartitionOffset;
import dev.odradek.server.console.query.QueryClient;
import dev.odradek.server.console.query.RecordDetail;
import dev.odradek.server.console.query.RecordSearchResult;
import dev.odradek.server.console.query.RecordsQuery;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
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

/**
 * Pages through a topic's records, in all of its partitions at once. The broker keeps no state
 * between pages: the cursor holds the next offset of each partition.
 */
public record RecordView(
    ConsoleAuthorizer authorizer, QueryClient queries, TopicView topics, HttpPrincipal principal) {
  private static final int DEFAULT_LIMIT = 50;

  /** The cursor names every partition, and has to fit in a URL. */
  private static final int MAX_PARTITIONS = 1000;

  private static final Pattern CURSOR_ENTRY = Pattern.compile("(\\d{1,9}):(-1|\\d{1,18})");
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

  public record RecordId(String topic, int partition, long offset) {}

  /**
   * {@code cursor} is where the next page begins. {@code unavailable} lists the partitions whose
   * leaders did not respond.
   */
  @SchemaName("RecordPage")
  public record RecordPage(
      List<RecordDetail> records,
      String cursor,
      boolean isAtEnd,
      long scannedRecords,
      List<Integer> unavailable) {}

  public RecordPage page(Search input) {
    Topic topic = topics.find(input.topic);
    authorizer.require(principal, READ, TOPIC, input.topic);
    List<PartitionRegistration> partitions = TopicView.partitionsOf(topic, input.partition);
    validate(input, partitions.size());
    Map<Integer, Long> positions = new TreeMap<>();
    Map<Integer, Long> resumed = parseCursor(requireNonNullElse(input.cursor, ""));
    Map<Integer, List<PartitionOffset>> byLeader = new HashMap<>();
    for (PartitionRegistration partition : partitions) {
      var from =
          new PartitionOffset(
              partition.index(),
              resumed.getOrDefault(partition.index(), requireNonNullElse(input.offset, UNSET)));
      positions.put(from.partition(), from.offset());
      byLeader
          .computeIfAbsent(partition.leaderAndIsr().leader(), leader -> new ArrayList<>())
          .add(from);
    }
    int limit = requireNonNullElse(input.limit, DEFAULT_LIMIT);
    Map<Integer, RecordsQuery> queryByBroker = new HashMap<>();
    byLeader.forEach(
        (leader, from) ->
            queryByBroker.put(
                leader,
                new RecordsQuery(
                    input.topic,
                    from,
                    input.timestamp,
                    input.latest,
                    requireNonNullElse(input.search, ""),
                    limit,
                    RecordsQuery.PREVIEW_BYTES)));
    RecordSearchResult found =
        RecordSearchResult.merge(
            List.copyOf(queries.sendEach(principal, queryByBroker).values()), limit, input.latest);
    Set<Integer> unavailable = new TreeSet<>(positions.keySet());
    for (PartitionOffset next : found.next()) {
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

  private static void validate(Search input, int partitions) {
    if (partitions > MAX_PARTITIONS) {
      throw HttpApiException.invalid(
          "The topic has over "
              + MAX_PARTITIONS
              + " partitions, too many to read at once. Choose one.");
    }
    List<Long> starts = Stream.of(input.offset, input.timestamp).filter(Objects::nonNull).toList();
    if (starts.size() + (input.latest ? 1 : 0) > 1
        || starts.stream().anyMatch(start -> start < 0)) {
      throw HttpApiException.invalid(
          "Give at most one of latest, offset and timestamp, and none below 0.");
    }
  }

  private static Map<Integer, Long> parseCursor(String cursor) {
    Map<Integer, Long> positions = new HashMap<>();
    for (String text : cursor.isEmpty() ? new String[0] : cursor.split(",", -1)) {
      Matcher entry = CURSOR_ENTRY.matcher(text);
      if (!entry.matches()) {
        throw HttpApiException.invalid(
            "The cursor has to be that of an earlier page: partition:offset, with commas.");
      }
      positions.put(Integer.valueOf(entry.group(1)), Long.valueOf(entry.group(2)));
    }
    return positions;
  }

  public RecordDetail describe(RecordId input) {
    Topic topic = topics.find(input.topic);
    int leader = TopicView.leaderOf(topic, TopicView.partitionsOf(topic, input.partition).get(0));
    var query =
        new RecordsQuery(
            input.topic,
            List.of(new PartitionOffset(input.partition, input.offset)),
            null,
            false,
            "",
            1,
            RecordsQuery.MAX_SINGLE_RECORD_BYTES);
    return queries.send(leader, principal, query).records().stream()
        .filter(record -> record.offset() == input.offset)
        .findAny()
        .orElseThrow(
            () ->
                new HttpApiException(
                    OFFSET_OUT_OF_RANGE,
                    "%s-%d has no record at offset %d. It may have been deleted or compacted away."
                        .formatted(input.topic, input.partition, input.offset)));
  }
}
