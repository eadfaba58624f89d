package dev.odradek.server.seed;

import static dev.odradek.platform.Sanitizer.quote;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.Clock;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.TopicPartition;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts a start's topics and seeds into the cluster, while the caller keeps clients waiting.
 *
 * <ol>
 *   <li>Parse the files into a {@link SeedSpool}, before any broker starts.
 *   <li>Plan the missing topics, and check each record against its topic. Nothing is written yet.
 *   <li>Enter the topics in {@link UnfinishedSeeds}, and create them.
 *   <li>Run {@link SeedRound}s until no topic is unfinished.
 * </ol>
 *
 * <p>Each process writes the partitions that it leads, and waits for the other processes to write
 * theirs. A partition therefore has one writer at a time, without a lock between the nodes. Every
 * failure is a {@link StartupException}.
 */
public final class Seeding implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Seeding.class);
  private static final long POLL_INTERVAL_MS = 100;
  private static final long REPORT_INTERVAL_MS = 5000;
  private static final long NO_PROGRESS_TIMEOUT_MS = 300_000;

  private final List<DeclaredTopic> declared;
  private final @Nullable SeedSpool spool;

  /** False at a reset, which has to be quick and quiet, and so neither fsyncs nor warns. */
  private boolean isFirstRun = true;

  /** Reads the seed files, which are not needed again. */
  public Seeding(StartupData data) {
    declared = data.topics();
    spool = data.seeds().isEmpty() ? null : SeedSpool.of(data.seeds());
  }

  /**
   * Creates the missing topics, and returns once those that had no records have all their seeds
   * committed. It may be called again after topics have been deleted.
   */
  public void applyTo(LocalBrokers brokers, Clock clock) {
    var creation =
        new TopicCreation(
            brokers, declared, spool == null ? Map.of() : spool.topics(), clock.wallMs());
    Map<String, Topic> planned = creation.plan();
    if (spool == null) {
      creation.create();
      return;
    }
    var unfinished = new UnfinishedSeeds(brokers.cluster());
    Map<String, SeededTopic> topics = chooseTopics(brokers, spool, planned, unfinished);
    if (!topics.isEmpty()) {
      check(spool, topics, clock.wallMs());
    }
    Map<String, UnfinishedSeeds.Entry> entries =
        unfinished.update(
            (store, stored) ->
                topics.values().forEach(topic -> begin(topic, brokers, store, stored)));
    creation.create();
    finish(brokers, spool, topics, entries, clock);
    if (isFirstRun && !topics.isEmpty()) {
      LOG.info("The seeds are in place in {}", quote(String.join(", ", topics.keySet())));
    }
    isFirstRun = false;
  }

  /** Returns the topics that are new, have never had a record, or are partly seeded. */
  private static Map<String, SeededTopic> chooseTopics(
      LocalBrokers brokers,
      SeedSpool spool,
      Map<String, Topic> planned,
      UnfinishedSeeds unfinished) {
    // The snapshot comes first, because another node enters a topic before it creates it.
    ClusterSnapshot snapshot = brokers.cluster().snapshot();
    Set<String> begun = unfinished.update((store, stored) -> {}).keySet();
    TopicConfig defaults = brokers.admin().creationConfig().currentDefaults();
    Map<String, SeededTopic> topics = new LinkedHashMap<>();
    spool
        .topics()
        .forEach(
            (name, summary) -> {
              Topic topic = planned.getOrDefault(name, snapshot.topic(name));
              if (topic != null
                  && (planned.containsKey(name)
                      || begun.contains(name)
                      || brokers.isUnwritten(topic))) {
                topics.put(name, new SeededTopic(topic, defaults, summary));
              } else {
                LOG.info(
                    "Topic {} is left as it is, because it is there already. Delete it to have its seeds written again",
                    name);
              }
            });
    return topics;
  }

  private void check(SeedSpool seeds, Map<String, SeededTopic> topics, long nowMs) {
    seeds.forEach(
        "Checking: at",
        seed -> {
          SeededTopic topic = topics.get(seed.topic());
          if (topic != null) {
            topic.check(seed, nowMs);
          }
        });
    if (isFirstRun) {
      topics.values().forEach(topic -> topic.warnIfPastRetention(nowMs));
    }
  }

  /**
   * Enters a topic, unless another node has begun it since it was chosen. That node may even have
   * finished, so the store is asked and not the snapshot.
   */
  private static void begin(
      SeededTopic seeded,
      LocalBrokers brokers,
      MetadataStore store,
      Map<String, UnfinishedSeeds.Entry> entries) {
    Topic topic = brokers.cluster().snapshot().topic(seeded.name);
    if (store.read(ZNodePaths.topic(seeded.name)) == null
        || (topic != null && brokers.isUnwritten(topic))) {
      entries.put(seeded.name, new UnfinishedSeeds.Entry(seeded.digest()));
    }
  }

  private void finish(
      LocalBrokers brokers,
      SeedSpool seeds,
      Map<String, SeededTopic> topics,
      Map<String, UnfinishedSeeds.Entry> begun,
      Clock clock) {
    Map<String, UnfinishedSeeds.Entry> entries = begun;
    long progressMs = clock.monotonicMs();
    long reportedMs = progressMs;
    while (!Collections.disjoint(entries.keySet(), topics.keySet())) {
      ClusterSnapshot before = brokers.cluster().snapshot();
      Map<String, UnfinishedSeeds.Entry> previous = entries;
      entries = runRound(brokers, seeds, new SeedRound(brokers, topics.values(), entries), clock);
      if (!entries.equals(previous)) {
        progressMs = clock.monotonicMs();
        continue;
      }
      String waiting =
          quote(topics.keySet().stream().filter(entries::containsKey).collect(joining(", ")));
      if (clock.monotonicMs() - progressMs > NO_PROGRESS_TIMEOUT_MS) {
        throw new StartupException(
            "The seeds of %s have made no progress for five minutes. Start every broker that has a replica of them, each with the same seeds."
                .formatted(waiting));
      }
      if (clock.monotonicMs() - Math.max(progressMs, reportedMs) > REPORT_INTERVAL_MS) {
        LOG.info("Waiting for the other brokers, which need the same seeds, to finish {}", waiting);
        reportedMs = clock.monotonicMs();
      }
      brokers.cluster().await(now -> !now.equals(before), POLL_INTERVAL_MS).join();
    }
  }

  private Map<String, UnfinishedSeeds.Entry> runRound(
      LocalBrokers brokers, SeedSpool seeds, SeedRound round, Clock clock) {
    round.write(seeds, clock.wallMs());
    Set<TopicPartition> committed = round.awaitCommitted();
    if (isFirstRun) {
      round.flush();
    }
    return new UnfinishedSeeds(brokers.cluster())
        .update((store, stored) -> round.record(committed, stored));
  }

  @Override
  public void close() {
    if (spool != null) {
      spool.close();
    }
  }
}
