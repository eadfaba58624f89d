package dev.odradek.compat.differential;

import dev.odradek.protocol.Uuid;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The names in one episode, and its dice. Each broker has a cast of its own, from the same seed. So
 * for as long as they answer alike, they are asked alike, each with the ids that it gave out.
 */
final class EpisodeContext {
  static final Uuid UNKNOWN_ID = new Uuid(7, 7);
  static final int PARTITIONS = 2;

  /** Records are from before the run, so that any later time in a reply is a broker's own. */
  static final long RUN_START_MS = System.currentTimeMillis();

  static final long RECORD_TIME_MS = RUN_START_MS - 60_000;

  final Random random;
  final String prefix;
  final Map<String, Uuid> topicIds = new HashMap<>();

  /** What the last fetch asked of each partition. */
  final Map<Integer, Long> fetchOffsets = new HashMap<>();

  EpisodeContext(long seed, int episode) {
    random = new Random(new Random(seed + episode).nextLong() + episode);
    prefix = "e" + episode + "-";
  }

  /** Whether the name is from another episode, or is a broker's own. */
  boolean isForeign(String name) {
    return name.startsWith("__") || (name.matches("e\\d+-.*") && !name.startsWith(prefix));
  }

  boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @SafeVarargs
  final <T> T any(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Mostly one, and otherwise two, which may be the same. */
  <T> List<T> some(Supplier<T> item) {
    return Stream.generate(item).limit(oneIn(5) ? 2 : 1).toList();
  }

  /** An episode begins by making the first two. */
  List<String> topics() {
    return List.of(prefix + "a", prefix + "b", prefix + "c");
  }

  String topic() {
    return topics().get(any(0, 0, 0, 0, 0, 0, 1, 1, 1, 2));
  }

  Uuid idOf(String topic) {
    return topicIds.getOrDefault(topic, UNKNOWN_ID);
  }

  int partition() {
    return oneIn(30) ? PARTITIONS : any(0, 0, 1);
  }

  List<Integer> partitions() {
    return oneIn(3) ? List.of(0, 1) : List.of(partition());
  }

  String group() {
    return prefix + (oneIn(15) ? "other" : "group");
  }
}
