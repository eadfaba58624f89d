package dev.odradek.server.lab.chaos;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.server.lab.rule.FaultEffect;

/**
 * A fault that any Kafka cluster may show, and that loses no committed record. It names no topic or
 * group, so a seed means the same whatever a test has created by then.
 */
public sealed interface ChaosFault {
  /** Which partitions a move is about. A coordinator is the leader of an internal partition. */
  enum Leaders {
    PARTITIONS("partition leaders"),
    GROUPS("group coordinators"),
    TRANSACTIONS("transaction coordinators");

    private final String words;

    Leaders(String words) {
      this.words = words;
    }

    public static Leaders of(String topic) {
      return topic.equals(Topic.TRANSACTION_STATE)
          ? TRANSACTIONS
          : Topic.isInternal(topic) ? GROUPS : PARTITIONS;
    }
  }

  /** Every such leader on one broker moves to another replica, to {@code to} where that is one. */
  record Move(Leaders leaders, int from, int to) implements ChaosFault {
    @Override
    public String toString() {
      return "move the %s of broker %d to broker %d".formatted(leaders.words, from, to);
    }
  }

  record Restart(int broker, boolean isKilled, int downMs) implements ChaosFault {
    @Override
    public String toString() {
      return "%s broker %d, and start it after %d ms"
          .formatted(isKilled ? "kill" : "stop", broker, downMs);
    }
  }

  /** The effect waits for the next request of that API, at any broker. */
  record NextRequest(ApiKey api, FaultEffect effect) implements ChaosFault {
    @Override
    public String toString() {
      return "next %s: %s".formatted(api.title(), effect);
    }
  }

  /** As when a member joins. In the consumer protocol, that would disturb no other member. */
  record Rebalance() implements ChaosFault {
    @Override
    public String toString() {
      return "rebalance every classic group";
    }
  }

  /** As when a member's heartbeats were lost. The rank counts round a group's members, from 1. */
  record Evict(int rank) implements ChaosFault {
    @Override
    public String toString() {
      return "end the session of member %d of every group".formatted(rank);
    }
  }
}
