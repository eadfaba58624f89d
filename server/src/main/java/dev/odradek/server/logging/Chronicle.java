package dev.odradek.server.logging;

import static dev.odradek.platform.UserText.quote;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the log what changes in the cluster, while this broker is its controller, and counts the
 * ISR changes of the partitions that it leads.
 */
public final class Chronicle implements ClusterListener {
  private static final Logger LOG = LoggerFactory.getLogger(Chronicle.class);

  private final int brokerId;
  private final LongAdder isrShrinks = new LongAdder();
  private final LongAdder isrExpansions = new LongAdder();
  private @Nullable ClusterSnapshot last;

  /**
   * The partitions that one thing has happened to. A broker's death must not take a line for each.
   */
  private static final class Tally {
    private int count;
    private String example = "";

    void add(Topic topic, Placement partition) {
      if (count++ == 0) {
        example =
            "%s-%d, with leader %d and ISR %s"
                .formatted(
                    topic.name(),
                    partition.index(),
                    partition.leadership().leader(),
                    partition.leadership().isr());
      }
    }

    void tell(String event) {
      if (count > 0) {
        LOG.info("{}: {}{}", event, count == 1 ? "" : count + " partitions, such as ", example);
      }
    }
  }

  public Chronicle(int brokerId) {
    this.brokerId = brokerId;
  }

  @Override
  public void onChange(ClusterSnapshot now) {
    ClusterSnapshot before = last;
    last = now;
    if (before != null) {
      boolean tells = now.controllerId() == brokerId && LOG.isInfoEnabled();
      if (tells) {
        tellOfBrokers(before, now);
        before.topics().keySet().stream()
            .filter(name -> !now.idOf(name).equals(before.idOf(name)))
            .forEach(name -> LOG.info("Topic {} is deleted", name));
      }
      compareTopics(before, now, tells);
    }
  }

  private void tellOfBrokers(ClusterSnapshot before, ClusterSnapshot now) {
    if (before.controllerId() != brokerId
        && Math.max(before.brokers().size(), now.brokers().size()) > 1) {
      LOG.info(
          "Broker {} is now the controller, of the brokers {}", brokerId, now.brokers().keySet());
    }
    before.brokers().keySet().stream()
        .filter(id -> !now.brokers().containsKey(id))
        .forEach(id -> LOG.info("Broker {} has left", id));
    now.brokers().keySet().stream()
        .filter(id -> !before.brokers().containsKey(id))
        .forEach(id -> LOG.info("Broker {} has joined", id));
  }

  private void compareTopics(ClusterSnapshot before, ClusterSnapshot now, boolean tells) {
    var moved = new Tally();
    var shrunk = new Tally();
    var expanded = new Tally();
    for (Topic topic : now.topicsChangedSince(before)) {
      Topic earlier = before.topic(topic.id());
      if (tells) {
        tellOf(topic, earlier);
      }
      for (Placement partition : topic.partitions()) {
        Placement was = earlier == null ? null : earlier.partition(partition.index());
        if (was == null || !was.leadership().isStarted()) {
          continue;
        }
        Leadership from = was.leadership();
        Leadership to = partition.leadership();
        boolean hasShrunk = !to.isr().containsAll(from.isr());
        boolean hasExpanded = !from.isr().containsAll(to.isr());
        if (to.leader() == brokerId) {
          isrShrinks.add(hasShrunk ? 1 : 0);
          isrExpansions.add(hasExpanded ? 1 : 0);
        }
        // The controller itself reports a partition that is left with no leader, and a broker alone
        // only restarts.
        if (to.hasLeader()
            && partition.replicas().size() > 1
            && (to.leader() != from.leader() || hasShrunk || hasExpanded)) {
          (to.leader() != from.leader() ? moved : hasShrunk ? shrunk : expanded)
              .add(topic, partition);
        }
      }
    }
    if (tells) {
      moved.tell("A new leader");
      shrunk.tell("A replica is out of sync");
      expanded.tell("A replica is in sync");
    }
  }

  private static void tellOf(Topic topic, @Nullable Topic earlier) {
    if (earlier == null) {
      LOG.info(
          "Topic {} is created, with partitions: {}, replicas: {}",
          topic.name(),
          topic.partitions().size(),
          topic.partitions().get(0).replicas().size());
    } else if (earlier.partitions().size() != topic.partitions().size()) {
      LOG.info("Topic {} now has {} partitions", topic.name(), topic.partitions().size());
    } else if (!earlier.settings().equals(topic.settings())) {
      LOG.info(
          "Topic {} now has the settings {}",
          topic.name(),
          quote(new TreeMap<>(topic.settings()).toString()));
    }
  }

  public long isrShrinks() {
    return isrShrinks.sum();
  }

  public long isrExpansions() {
    return isrExpansions.sum();
  }
}
