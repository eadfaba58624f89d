package dev.odradek.server.seed;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.replica.Partition;
import dev.odradek.server.jsonl.Partitioner;
import dev.odradek.server.jsonl.RecordBatcher;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * One pass over the seeds, which completes all unfinished partitions that this process leads. It
 * appends to all of them before it waits for any to be replicated.
 */
final class SeedRound {
  private record TopicRound(
      SeededTopic seeded,
      Topic topic,
      Partitioner partitioner,
      Map<Integer, PartitionSeeder> seeders) {}

  private final LocalBrokers brokers;
  private final Map<String, TopicRound> topics = new HashMap<>();

  SeedRound(
      LocalBrokers brokers,
      Collection<SeededTopic> seededTopics,
      Map<String, UnfinishedSeeds.Entry> unfinished) {
    this.brokers = brokers;
    brokers.catchUp();
    for (SeededTopic seeded : seededTopics) {
      Topic topic = brokers.cluster().snapshot().topic(seeded.name);
      UnfinishedSeeds.Entry entry = unfinished.get(seeded.name);
      if (topic == null || entry == null) {
        continue;
      }
      if (!entry.digest().equals(seeded.digest())
          || !entry.digest().equals(seeded.digestFor(topic.partitions().size()))) {
        throw seeded.cannotContinue(
            "was begun, by an earlier start or another node, with other seeds or partitions");
      }
      Map<Integer, PartitionSeeder> seeders = new HashMap<>();
      for (int index : seeded.partitions()) {
        for (Partition replica : brokers.replicasOf(topic, index)) {
          int epoch = replica.leaderEpoch();
          if (!entry.finishedOf(topic).contains(index) && replica.checkLeader(epoch) == NONE) {
            seeders.put(index, new PartitionSeeder(seeded, replica, epoch));
          }
        }
      }
      if (!seeders.isEmpty()) {
        topics.put(seeded.name, new TopicRound(seeded, topic, seeded.newPartitioner(), seeders));
      }
    }
  }

  /** Appends the seeds that the logs lack. */
  void write(SeedSpool spool, long nowMs) {
    if (topics.isEmpty()) {
      return;
    }
    var batcher =
        new RecordBatcher<PartitionSeeder>(nowMs, (seeder, batch) -> seeder.append(batch, nowMs));
    spool.forEach(
        "Writing: at",
        seed -> {
          TopicRound round = topics.get(seed.topic());
          if (round != null) {
            PartitionSeeder seeder = round.seeders.get(round.partitioner.partitionOf(seed.line()));
            if (seeder != null && seeder.lacksNext(seed.line())) {
              batcher.add(seeder, seed.line(), round.seeded.batchBytes());
            }
          }
        });
    batcher.flush();
  }

  /** Waits for the replicas, and returns the partitions whose seeds are committed. */
  Set<TopicPartition> awaitCommitted() {
    Map<TopicPartition, CompletableFuture<Boolean>> commits = new HashMap<>();
    topics.forEach(
        (name, round) ->
            round.seeders.forEach(
                (index, seeder) ->
                    commits.put(new TopicPartition(name, index), seeder.whenCommitted())));
    commits.values().removeIf(commit -> !commit.join());
    return commits.keySet();
  }

  /** Fsyncs the logs, so that a power loss cannot take seeds that are recorded as finished. */
  void flush() {
    List<CompletableFuture<Void>> flushes = new ArrayList<>();
    for (TopicRound round : topics.values()) {
      for (int index : round.seeders.keySet()) {
        brokers
            .replicasOf(round.topic, index)
            .forEach(replica -> flushes.add(replica.log().flush()));
      }
    }
    Futures.all(flushes).join();
  }

  /** Enters the committed partitions, and removes the topics that then lack nothing. */
  void record(Set<TopicPartition> committed, Map<String, UnfinishedSeeds.Entry> unfinished) {
    topics.forEach(
        (name, round) ->
            unfinished.computeIfPresent(
                name,
                (same, entry) -> {
                  Set<Integer> finished = new HashSet<>(entry.finishedOf(round.topic));
                  round.seeders.keySet().stream()
                      .filter(index -> committed.contains(new TopicPartition(name, index)))
                      .forEach(finished::add);
                  return finished.containsAll(round.seeded.partitions())
                      ? null
                      : new UnfinishedSeeds.Entry(
                          entry.digest(), round.topic.id().toString(), finished);
                }));
  }
}
