package dev.odradek.assurance.differential;

import dev.odradek.protocol.Uuid;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The names, the topic ids and the random generator of one episode.
 *
 * <p>Each of the two brokers has its own context, with the same seed. So as long as they respond
 * alike they get the same requests, each with the ids that it gave out itself.
 */
final class EpisodeContext {
  static final Uuid UNKNOWN_ID = new Uuid(7, 7);
  static final int PARTITIONS = 2;

  /**
   * Records get timestamps from before the run, so any later time in a response comes from a
   * broker's clock and can be masked.
   */
  static final long RUN_START_MS = System.currentTimeMillis();

  static final long RECORD_TIME_MS = RUN_START_MS - 60_000;

  final Random random;
  final String prefix;
  final Map<String, Uuid> topicIds = new HashMap<>();

  /** The offset that the last Fetch requested, by partition. */
  final Map<Integer, Long> fetchOffsets = new HashMap<>();

  EpisodeContext(long seed, int episode) {
    random = new Random(new Random(seed + episode).nextLong() + episode);
    prefix = "e" + episode + "-";
  }

  /** Returns true if the name belongs to another episode or to an internal topic. */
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

  /** Returns one item, or sometimes two, which may be equal. */
  <T> List<T> some(Supplier<T> item) {
    return Stream.generate(item).limit(oneIn(5) ? 2 : 1).toList();
  }

  /** Returns the episode's topic names. The first two are created at its start. */
  List<String> topics() {
    return List.of(prefix + "a", prefix + "b", prefix + "c");
  }

  List<String> firstTopics() {
    return topics().subList(0, 2);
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

  String mainGroup() {
    return prefix + "group";
  }

  String group() {
    return oneIn(15) ? prefix + "other" : mainGroup();
  }
}
