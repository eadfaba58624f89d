package dev.odradek.server.seed;

import static dev.odradek.metadata.config.TopicConfigKeys.RETENTION_MS;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.record.ValidationResult;
import dev.odradek.server.jsonl.Partitioner;
import dev.odradek.server.jsonl.RecordCheck;
import dev.odradek.server.seed.SeedFiles.Seed;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks one topic's seeds against the topic, and counts those of each partition. */
final class SeededTopic {
  private static final Logger LOG = LoggerFactory.getLogger(SeededTopic.class);

  final String name;
  private final SeedSpool.Summary summary;
  private final TopicConfig config;
  private final RecordCheck check;
  private final Partitioner partitioner;
  private final long[] counts;

  SeededTopic(Topic topic, TopicConfig defaults, SeedSpool.Summary summary) {
    name = topic.name();
    this.summary = summary;
    config = defaults.overriddenBy(topic.configs());
    check = new RecordCheck(config);
    counts = new long[topic.partitions().size()];
    partitioner = newPartitioner();
  }

  /** Returns a partitioner that places the seeds as every other one does. */
  Partitioner newPartitioner() {
    return new Partitioner(name, counts.length, 0);
  }

  /** Counts the next seed, or throws {@link StartupException} if the topic would reject it. */
  void check(Seed seed, long nowMs) {
    try {
      counts[partitioner.partitionOf(seed.line())]++;
    } catch (IllegalArgumentException e) {
      throw seed.rejected(e.getMessage());
    }
    ValidationResult.Rejected rejected = check.rejectionOf(seed.line(), nowMs);
    if (rejected != null) {
      throw seed.rejected(rejected.message());
    }
  }

  long countOf(int partition) {
    return counts[partition];
  }

  /** Returns the partitions that have seeds. */
  List<Integer> partitions() {
    return IntStream.range(0, counts.length).filter(index -> counts[index] > 0).boxed().toList();
  }

  int batchBytes() {
    return check.batchBytes();
  }

  String digest() {
    return digestFor(counts.length);
  }

  String digestFor(int partitions) {
    return summary.checksum.getValue() + "/" + partitions;
  }

  void warnIfPastRetention(long nowMs) {
    long retentionMs = config.get(RETENTION_MS);
    if (config.hasRetention()
        && !config.hasLogAppendTime()
        && retentionMs >= 0
        && summary.oldestTimestamp < nowMs - retentionMs) {
      LOG.warn(
          "Topic {} has seeds from {}, which are past its retention.ms, so retention may soon delete them. To keep them, declare it with retention.ms=-1",
          name,
          Instant.ofEpochMilli(summary.oldestTimestamp));
    }
  }

  /** Returns the error for a seeding that was begun, and cannot be continued for this reason. */
  StartupException cannotContinue(String reason) {
    return new StartupException(
        "The seeding of the topic %s is unfinished, and %s. Start without the seeds and delete the topic, or leave its seeds out."
            .formatted(name, reason));
  }
}
