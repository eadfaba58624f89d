package dev.odradek.testkit;

import java.time.Duration;

/**
 * A choice of clients' requests, on its way to becoming a rule. Narrow it, and then say what is to
 * happen:
 *
 * <pre>{@code
 * RequestRule rule = kafka.requests("Produce").forTopic("orders").times(2).failWith("NOT_ENOUGH_REPLICAS");
 * }</pre>
 *
 * <p>It is immutable: each step gives a new choice. If several rules fit a request, the oldest
 * applies. What brokers ask of each other meets no rule.
 */
public interface Requests {
  /** Only those that reach this broker. */
  Requests atBroker(int brokerId);

  /** Only those that name this topic. */
  Requests forTopic(String topic);

  /** Only those that name this partition. */
  Requests forPartition(String topic, int partition);

  /** Only those that name this consumer group. A fetch names none. */
  Requests forGroup(String groupId);

  /** Only those of clients with this {@code client.id}. */
  Requests fromClient(String clientId);

  /** Only the next so many. Without this, a rule lasts until it is removed. */
  Requests times(int count);

  /**
   * Answers them with an error, and does not carry them out. If a topic or a partition was chosen,
   * the others in a Produce, Fetch, ListOffsets or Metadata request are still served. Any other
   * request fails as a whole.
   *
   * @param error named as in Kafka's protocol guide, such as "NOT_LEADER_OR_FOLLOWER"
   */
  RequestRule failWith(String error);

  /**
   * Carries them out late, by real time. Later requests on the same connection wait behind them.
   */
  RequestRule delay(Duration delay);

  /** Closes their connections, and does not carry them out. */
  RequestRule disconnect();

  /** Carries them out, and then closes their connections in place of a reply. */
  RequestRule loseReply();
}
