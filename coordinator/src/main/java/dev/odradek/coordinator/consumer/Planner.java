package dev.odradek.coordinator.consumer;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.odradek.coordinator.assign.Assignor;
import dev.odradek.coordinator.assign.Assignor.Offer;
import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.Step;
import dev.odradek.coordinator.membership.Surroundings;
import dev.odradek.coordinator.pattern.TopicPattern;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the members' targets again when they, or the topics that they read, have changed. */
final class Planner {
  /** A larger group rests between plans, or a wave of joins would cost their number squared. */
  private static final int MAX_RESTLESS_SIZE = 100;

  private static final int REST_MS = 200;

  /** A pattern keeps the names of all topics, and of those that it matches. */
  private static final int PATTERN_BYTES_PER_TOPIC = 50;

  /**
   * Static members come first, and so keep their ranges when they restart, or others come and go.
   */
  private static final Comparator<Subscriber> SEATING =
      comparing((Subscriber member) -> member.profile.instanceId() == null)
          .thenComparing(member -> requireNonNullElse(member.profile.instanceId(), member.id));

  private final Register register;
  private final Surroundings surroundings;
  private final Map<String, TopicPattern> patterns = new HashMap<>();
  private @Nullable ClusterSnapshot plannedFor;
  private long restUntilMs = Long.MIN_VALUE;
  private long busyUntilMs = Long.MIN_VALUE;

  Planner(Register register, Surroundings surroundings) {
    this.register = register;
    this.surroundings = surroundings;
  }

  long patternBytes() {
    return (long) patterns.size()
        * surroundings.cluster().get().topics().size()
        * PATTERN_BYTES_PER_TOPIC;
  }

  void adopt(String text, TopicPattern matched) {
    patterns.putIfAbsent(text, matched);
  }

  /** A member is told its partitions only after this, so a plan made in ignorance does no harm. */
  void limit(Subscriber member, Predicate<String> sees) {
    if (member.sees == null && !member.profile.pattern().isEmpty()) {
      plannedFor = null;
    }
    member.sees = sees;
  }

  /** An empty group may stay for days, and should hold on to nothing. */
  void forgetIfEmpty() {
    if (register.members().isEmpty()) {
      patterns.clear();
      plannedFor = null;
    }
  }

  /** Changes come in bursts, as when an application starts. So one makes another likely. */
  boolean expectsChange(Step step) {
    return step.nowMs() < busyUntilMs || isBehind(surroundings.cluster().get());
  }

  @SuppressWarnings("ReferenceEquality") // Any change makes a new snapshot.
  private boolean isBehind(ClusterSnapshot cluster) {
    return register.areTargetsStale() || cluster != plannedFor;
  }

  void plan(Step step) {
    ClusterSnapshot cluster = surroundings.cluster().get();
    if (step.nowMs() < restUntilMs || !isBehind(cluster)) {
      return;
    }
    boolean arePatternsCurrent = refreshPatterns(cluster);
    if (patterns.values().stream().anyMatch(pattern -> pattern.matches() == null)) {
      return;
    }
    List<Subscriber> members = register.members().stream().sorted(SEATING).toList();
    List<Offer> wanted = offers(members, cluster);
    long morePartitions =
        wanted.stream().mapToLong(Offer::partitions).sum()
            - members.stream().mapToLong(member -> member.target.size()).sum();
    boolean hasRoom =
        morePartitions <= 0
            || step.room().admits(0, ConsumerGroup.sizeOfPartitions(morePartitions));
    List<Offer> offers = hasRoom ? wanted : withinTargets(wanted);
    long hash = hashOf(offers);
    if (register.areTargetsStale() || hash != register.topicsHash()) {
      if (!register.areTargetsStale()) {
        step.rebalanceBecause("the topics that it reads have changed");
      }
      assign(members, offers, step);
      int epoch = register.epoch() + (register.areTargetsStale() ? 0 : 1);
      register.storeEpoch(epoch, hash, step);
      register.storeTargetEpoch(epoch, step);
      busyUntilMs = step.nowMs() + surroundings.heartbeatIntervalMs(register.groupId);
      restUntilMs = step.nowMs() + (members.size() > MAX_RESTLESS_SIZE ? REST_MS : 0);
    }
    step.then(() -> plannedFor = arePatternsCurrent && hasRoom ? cluster : null);
  }

  private boolean refreshPatterns(ClusterSnapshot cluster) {
    Set<String> texts =
        register.members().stream()
            .map(member -> member.profile.pattern())
            .filter(text -> !text.isEmpty())
            .collect(toSet());
    patterns.keySet().retainAll(texts);
    boolean areCurrent = true;
    for (String text : texts) {
      areCurrent &=
          patterns
              .computeIfAbsent(text, TopicPattern::new)
              .keepUpWith(cluster.topics().keySet(), surroundings.workers());
    }
    return areCurrent;
  }

  private List<Offer> offers(List<Subscriber> members, ClusterSnapshot cluster) {
    Map<String, List<Integer>> subscribers = new HashMap<>();
    for (int i = 0; i < members.size(); i++) {
      Integer seat = i;
      topicsOf(members.get(i))
          .forEach(name -> subscribers.computeIfAbsent(name, key -> new ArrayList<>()).add(seat));
    }
    List<Offer> offers = new ArrayList<>();
    new TreeMap<>(subscribers)
        .forEach(
            (name, seats) -> {
              Topic topic = cluster.topic(name);
              if (topic != null) {
                offers.add(new Offer(topic.id(), topic.partitions().size(), seats));
              }
            });
    return offers;
  }

  /** While the broker has no room for more partitions, the group goes on with those that it has. */
  private List<Offer> withinTargets(List<Offer> offers) {
    Map<Uuid, Integer> counts = new HashMap<>();
    for (Subscriber member : register.members()) {
      member.target.forEach(each -> counts.merge(each.topicId(), each.index() + 1, Math::max));
    }
    return offers.stream()
        .filter(offer -> counts.containsKey(offer.topicId()))
        .map(
            offer ->
                new Offer(
                    offer.topicId(),
                    Math.min(offer.partitions(), counts.getOrDefault(offer.topicId(), 0)),
                    offer.subscribers()))
        .toList();
  }

  private Stream<String> topicsOf(Subscriber member) {
    Profile profile = member.profile;
    TopicPattern pattern = patterns.get(profile.pattern());
    Set<String> matches = pattern == null ? null : pattern.matches();
    return matches == null
        ? profile.topics().stream()
        : Stream.concat(
                profile.topics().stream(),
                matches.stream().filter(requireNonNullElse(member.sees, topic -> true)))
            .distinct();
  }

  /** While a pattern has yet to be matched, every topic counts. */
  Predicate<String> consumedTopics() {
    if (register.members().stream().anyMatch(member -> !member.profile.pattern().isEmpty())
        && plannedFor == null) {
      return topic -> true;
    }
    return register.members().stream().flatMap(member -> topicsOf(member)).collect(toSet())
        ::contains;
  }

  private static long hashOf(List<Offer> offers) {
    long hash = 0;
    for (Offer offer : offers) {
      for (long part :
          new long[] {offer.topicId().lowBits(), offer.partitions(), offer.subscribers().size()}) {
        hash = hash * 0x9E3779B97F4A7C15L + part;
      }
    }
    return hash;
  }

  private void assign(List<Subscriber> members, List<Offer> offers, Step step) {
    List<Set<PartitionId>> targets =
        requireNonNull(Assignor.BY_NAME.get(assignorName()))
            .assign(offers, members.stream().map(member -> member.target).toList());
    for (int i = 0; i < members.size(); i++) {
      if (!targets.get(i).equals(members.get(i).target)) {
        register.storeTarget(members.get(i).id, targets.get(i), step);
      }
    }
  }

  /** The one that most members ask for. A tie goes to the one that the broker lists first. */
  String assignorName() {
    return Collections.max(
        surroundings.settings().consumer().assignors(),
        Comparator.comparingLong(
            name ->
                register.members().stream()
                    .filter(member -> name.equals(member.profile.assignor()))
                    .count()));
  }
}
