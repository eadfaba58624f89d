package dev.odradek.server.jmx;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.group.Group;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.OffsetCommitResponse;
import dev.odradek.protocol.message.TxnOffsetCommitRequest;
import dev.odradek.protocol.message.TxnOffsetCommitResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.request.RequestContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The group coordinator's beans: {@code GroupMetadataManager}, which as in Kafka counts only
 * classic groups, and {@code group-coordinator-metrics}.
 */
final class GroupBeans implements RequestObserver {
  private static final BeanName MANAGER = BeanName.of("coordinator.group", "GroupMetadataManager");
  private static final BeanName METRICS = BeanName.of("server", "group-coordinator-metrics");
  private static final String CLASSIC = "classic";
  private static final String CONSUMER = "consumer";
  private static final String SHARE = "share";
  private static final String STREAMS = "streams";
  private static final Map<String, List<String>> TYPES_BY_STATE =
      Map.of(
          "Empty",
          List.of(CLASSIC, CONSUMER, SHARE, STREAMS),
          "Stable",
          List.of(CLASSIC, CONSUMER, SHARE, STREAMS),
          "PreparingRebalance",
          List.of(CLASSIC),
          "CompletingRebalance",
          List.of(CLASSIC),
          "NotReady",
          List.of(STREAMS),
          "Assigning",
          List.of(CONSUMER, STREAMS),
          "Reconciling",
          List.of(CONSUMER, STREAMS));

  /** The numbers of groups and offsets at one moment. */
  private static final class GroupCounts {
    private final Map<String, Long> byType = new HashMap<>();
    private final Map<List<String>, Long> byTypeAndState = new HashMap<>();
    private long offsets;

    void add(Group group) {
      var listed = group.members().asListedGroup();
      byType.merge(listed.groupType(), 1L, Long::sum);
      byTypeAndState.merge(List.of(listed.groupType(), listed.groupState()), 1L, Long::sum);
      offsets += group.offsets().all().size();
    }

    long of(String type) {
      return byType.getOrDefault(type, 0L);
    }

    long of(String type, String state) {
      return byTypeAndState.getOrDefault(List.of(type, state), 0L);
    }
  }

  private final BeanGroup beans;
  private final Clock clock;
  private final LongAdder commits = new LongAdder();

  GroupBeans(BeanGroup beans, Clock clock) {
    this.beans = beans;
    this.clock = clock;
  }

  void register(GroupCoordinator coordinator) {
    Supplier<GroupCounts> counts = new RecentValue<>(() -> count(coordinator), clock);
    Rate commitRate = beans.rateOf(commits::sum);
    beans.add(
        METRICS,
        Map.of(
            "offset-count", () -> counts.get().offsets,
            "offset-commit-count", commits::doubleValue,
            "offset-commit-rate", () -> commitRate.lastMinute(SECONDS)));
    beans.gauge(MANAGER.named("NumOffsets"), () -> counts.get().offsets);
    beans.gauge(MANAGER.named("NumGroups"), () -> counts.get().of(CLASSIC));
    for (String type : List.of(CLASSIC, CONSUMER, SHARE, STREAMS)) {
      beans.add(METRICS.with("protocol", type), Map.of("group-count", () -> counts.get().of(type)));
    }
    TYPES_BY_STATE.forEach(
        (state, types) -> {
          Map<String, Supplier<?>> attributes = new HashMap<>();
          types.forEach(
              type -> attributes.put(type + "-group-count", () -> counts.get().of(type, state)));
          beans.add(METRICS.with("state", state), attributes);
          if (types.contains(CLASSIC)) {
            beans.gauge(MANAGER.named("NumGroups" + state), () -> counts.get().of(CLASSIC, state));
          }
        });
  }

  private static GroupCounts count(GroupCoordinator coordinator) {
    var counts = new GroupCounts();
    coordinator.readAll(counts::add);
    return counts;
  }

  @Override
  public @Nullable Consumer<Message> onRequest(RequestContext context, Message request) {
    return request instanceof OffsetCommitRequest || request instanceof TxnOffsetCommitRequest
        ? this::countCommits
        : null;
  }

  private void countCommits(Message response) {
    Stream<ErrorCode> errors =
        response instanceof OffsetCommitResponse plain
            ? plain.topics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .map(each -> each.errorCode())
            : ((TxnOffsetCommitResponse) response)
                .topics().stream()
                    .flatMap(topic -> topic.partitions().stream())
                    .map(each -> each.errorCode());
    commits.add(errors.filter(error -> error == NONE).count());
  }
}
