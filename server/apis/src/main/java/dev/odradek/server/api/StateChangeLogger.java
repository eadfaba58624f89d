package dev.odradek.server.api;

import static dev.odradek.platform.Sanitizer.quote;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs changes of brokers, topics, leaders and ISRs while this broker is the controller, much like
 * Kafka's state change log. On every broker it also counts the ISR shrinks and expansions of the
 * partitions that the broker leads.
 */
public final class StateChangeLogger implements ClusterListener {
  private static final Logger LOG = LoggerFactory.getLogger(StateChangeLogger.class);

  private final int brokerId;
  private final LongAdder isrShrinks = new LongAdder();
  private final LongAdder isrExpansions = new LongAdder();
  private @Nullable ClusterSnapshot previous;

  /**
   * Counts the partitions that had one kind of change, and keeps one as an example, so that a
   * broker's failure does not log a line for each partition.
   */
  private static final class PartitionChangeSummary {
    private int count;
    private String example = "";

    void add(Topic topic, PartitionRegistration partition) {
      if (count++ == 0) {
        example =
            "%s-%d, with leader %d and ISR %s"
                .formatted(
                    topic.name(),
                    partition.index(),
                    partition.leaderAndIsr().leader(),
                    partition.leaderAndIsr().isr());
      }
    }

    void log(String event) {
      if (count > 0) {
        LOG.info("{}: {}{}", event, count == 1 ? "" : count + " partitions, such as ", example);
      }
    }
  }

  public StateChangeLogger(int brokerId) {
    this.brokerId = brokerId;
  }

  @Override
  public void onChange(ClusterSnapshot after) {
    ClusterSnapshot before = previous;
    previous = after;
    if (before != null) {
      boolean shouldLog = after.controllerId() == brokerId && LOG.isInfoEnabled();
      if (shouldLog) {
        logBrokerChanges(before, after);
        before.topics().keySet().stream()
            .filter(name -> !after.topicId(name).equals(before.topicId(name)))
            .forEach(name -> LOG.info("Topic {} is deleted", name));
      }
      compareTopics(before, after, shouldLog);
    }
  }

  private void logBrokerChanges(ClusterSnapshot before, ClusterSnapshot after) {
    if (before.controllerId() != brokerId
        && Math.max(before.brokers().size(), after.brokers().size()) > 1) {
      LOG.info(
          "Broker {} is now the controller, of the brokers {}", brokerId, after.brokers().keySet());
    }
    before.brokers().keySet().stream()
        .filter(id -> !after.brokers().containsKey(id))
        .forEach(id -> LOG.info("Broker {} has left", id));
    after.brokers().keySet().stream()
        .filter(id -> !before.brokers().containsKey(id))
        .forEach(id -> LOG.info("Broker {} has joined", id));
  }

  private void compareTopics(ClusterSnapshot before, ClusterSnapshot after, boolean shouldLog) {
    var newLeaders = new PartitionChangeSummary();
    var shrunk = new PartitionChangeSummary();
    var expanded = new PartitionChangeSummary();
    for (Topic topic : after.topicsChangedSince(before)) {
      Topic earlier = before.topic(topic.id());
      if (shouldLog) {
        logTopicChange(topic, earlier);
      }
      for (PartitionRegistration partition : topic.partitions()) {
        PartitionRegistration earlierPartition =
            earlier == null ? null : earlier.partition(partition.index());
        if (earlierPartition == null || !earlierPartition.leaderAndIsr().isInitialized()) {
          continue;
        }
        LeaderAndIsr from = earlierPartition.leaderAndIsr();
        LeaderAndIsr to = partition.leaderAndIsr();
        boolean hasShrunk = !to.isr().containsAll(from.isr());
        boolean hasExpanded = !from.isr().containsAll(to.isr());
        if (to.leader() == brokerId) {
          isrShrinks.add(hasShrunk ? 1 : 0);
          isrExpansions.add(hasExpanded ? 1 : 0);
        }
        // The controller itself logs a partition that is left without a leader. A partition with
        // one replica changes only when its broker restarts.
        if (to.hasLeader()
            && partition.replicas().size() > 1
            && (to.leader() != from.leader() || hasShrunk || hasExpanded)) {
          (to.leader() != from.leader() ? newLeaders : hasShrunk ? shrunk : expanded)
              .add(topic, partition);
        }
      }
    }
    if (shouldLog) {
      newLeaders.log("A new leader");
      shrunk.log("A replica is out of sync");
      expanded.log("A replica is in sync");
    }
  }

  private static void logTopicChange(Topic topic, @Nullable Topic earlier) {
    if (earlier == null) {
      LOG.info(
          "Topic {} is created, with partitions: {}, replicas: {}",
          topic.name(),
          topic.partitions().size(),
          topic.partitions().get(0).replicas().size());
    } else if (earlier.partitions().size() != topic.partitions().size()) {
      LOG.info("Topic {} now has {} partitions", topic.name(), topic.partitions().size());
    } else if (!earlier.configs().equals(topic.configs())) {
      LOG.info(
          "Topic {} now has the configs {}",
          topic.name(),
          quote(new TreeMap<>(topic.configs()).toString()));
    }
  }

  public long isrShrinks() {
    return isrShrinks.sum();
  }

  public long isrExpansions() {
    return isrExpansions.sum();
  }
}
