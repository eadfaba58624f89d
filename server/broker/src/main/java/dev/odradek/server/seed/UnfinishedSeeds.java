package dev.odradek.server.seed;

import static dev.odradek.platform.Sanitizer.quote;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.store.JsonValue;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.StartupException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;

/**
 * The topics whose seeding has begun and not ended, in one znode that all nodes update by
 * conditional writes. A topic is entered before it is created, and is removed once all of its seeds
 * are committed. So a topic that exists, has records and is not listed never gets seeds again.
 */
record UnfinishedSeeds(Cluster cluster) {
  private static final String PATH = "/cluster/unfinished_seeds";

  /**
   * How far a topic's seeding is.
   *
   * @param digest differs for other seeds, and for another number of partitions
   * @param topicId the topic that the finished partitions belong to
   */
  record Entry(String digest, String topicId, Set<Integer> finished) {
    Entry(String digest) {
      this(digest, "", Set.of());
    }

    Set<Integer> finishedOf(Topic topic) {
      return topic.id().toString().equals(topicId) ? finished : Set.of();
    }
  }

  /**
   * Lets {@code change} edit the entries, by topic, and returns them as they are then stored. It
   * runs again if another node has written meanwhile.
   */
  Map<String, Entry> update(BiConsumer<MetadataStore, Map<String, Entry>> change) {
    try {
      return cluster.change((store, snapshot) -> update(store, change)).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof StartupException rejected ? rejected : e;
    }
  }

  private static Map<String, Entry> update(
      MetadataStore store, BiConsumer<MetadataStore, Map<String, Entry>> change) {
    while (true) {
      ZNode znode = store.read(PATH);
      Map<String, Entry> before = znode == null ? Map.of() : parse(znode.data());
      Map<String, Entry> after = new HashMap<>(before);
      change.accept(store, after);
      if (after.equals(before)
          || store.write(List.of(ZNodeOp.replacing(PATH, znode, serialize(after))))) {
        return after;
      }
    }
  }

  private static Map<String, Entry> parse(String data) {
    Map<String, Entry> entries = new HashMap<>();
    try {
      JsonValue.parse(data)
          .fields()
          .forEach(
              (topic, entry) ->
                  entries.put(
                      topic,
                      new Entry(
                          entry.get("digest").text(),
                          entry.get("topic_id").text(),
                          Set.copyOf(entry.get("finished").int32s()))));
    } catch (IllegalArgumentException e) {
      throw new StartupException(
          "The node %s is malformed: %s. Delete it, or start without the seeds."
              .formatted(PATH, quote(e.getMessage())),
          e);
    }
    return entries;
  }

  private static String serialize(Map<String, Entry> entries) {
    Map<String, Object> fields = new TreeMap<>();
    entries.forEach(
        (topic, entry) ->
            fields.put(
                topic,
                Map.of(
                    "digest", entry.digest,
                    "topic_id", entry.topicId,
                    "finished", List.copyOf(entry.finished))));
    return JsonValue.serialize(fields);
  }
}
