package dev.odradek.testkit;

import java.time.Duration;

/**
 * Selects client requests for a rule. Narrow the selection, and then say what is to happen:
 *
 * <pre>{@code
 * RequestRule rule =
 *     kafka.requests("Produce").forTopic("orders").times(2).failWith("NOT_ENOUGH_REPLICAS");
 * }</pre>
 *
 * <p>It is immutable: each step returns a new selection. If several rules match a request, the
 * oldest applies. Inter-broker requests match no rule.
 */
public interface Requests {
  /** Selects only the requests that reach this broker. */
  Requests atBroker(int brokerId);

  /** Selects only the requests that name this topic. */
  Requests forTopic(String topic);

  /** Selects only the requests that name this partition. */
  Requests forPartition(String topic, int partition);

  /** Selects only the requests that name this consumer group. A Fetch request names none. */
  Requests forGroup(String groupId);

  /** Selects only the requests of clients with this {@code client.id}. */
  Requests fromClient(String clientId);

  /**
   * Limits the rule to the next {@code count} matching requests. Without this, a rule lasts until
   * it is removed.
   */
  Requests times(int count);

  /**
   * Fails the requests with an error, without carrying them out. If a topic or a partition was
   * selected, the others in a Produce, Fetch, ListOffsets or Metadata request are still served. Any
   * other request fails as a whole.
   *
   * @param error named as in Kafka's protocol guide, such as "NOT_LEADER_OR_FOLLOWER"
   */
  RequestRule failWith(String error);

  /** Delays the requests, in real time. Later requests on the same connection wait behind them. */
  RequestRule delay(Duration delay);

  /** Closes the requests' connections, without carrying the requests out. */
  RequestRule disconnect();

  /** Carries the requests out, and then closes their connections instead of responding. */
  RequestRule loseReply();
}
