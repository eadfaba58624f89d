package dev.odradek.testkit.engine;

import static java.util.Objects.requireNonNull;

import dev.odradek.server.lab.TestCluster;
import dev.odradek.server.lab.rule.FaultEffect;
import dev.odradek.server.lab.rule.FaultRule;
import dev.odradek.server.lab.rule.RequestSelector;
import dev.odradek.testkit.RequestRule;
import dev.odradek.testkit.Requests;
import java.time.Duration;

/** Implements {@link Requests} on the fault rules of a {@link TestCluster}. */
record RequestsImpl(TestCluster cluster, RequestSelector selector, long maxHits)
    implements Requests {
  private record RequestRuleImpl(FaultRule rule) implements RequestRule {
    @Override
    public long hits() {
      return rule.hits();
    }

    @Override
    public void remove() {
      rule.remove();
    }

    @Override
    public String toString() {
      return rule.toString();
    }
  }

  private Requests with(RequestSelector narrower) {
    return new RequestsImpl(cluster, narrower, maxHits);
  }

  @Override
  public Requests atBroker(int brokerId) {
    return with(selector.withBroker(cluster.brokers().get(brokerId).id()));
  }

  @Override
  public Requests forTopic(String topic) {
    return with(selector.withTopic(requireNonNull(topic), null));
  }

  @Override
  public Requests forPartition(String topic, int partition) {
    return with(selector.withTopic(requireNonNull(topic), partition));
  }

  @Override
  public Requests forGroup(String groupId) {
    return with(selector.withGroup(requireNonNull(groupId)));
  }

  @Override
  public Requests fromClient(String clientId) {
    return with(selector.withClientId(requireNonNull(clientId)));
  }

  @Override
  public Requests times(int count) {
    if (count < 1) {
      throw new IllegalArgumentException("A rule applies at least once, not " + count + " times.");
    }
    return new RequestsImpl(cluster, selector, count);
  }

  @Override
  public RequestRule failWith(String error) {
    return addRule(FaultEffect.Fail.named(error));
  }

  @Override
  public RequestRule delay(Duration delay) {
    return addRule(FaultEffect.Delay.of(delay));
  }

  @Override
  public RequestRule disconnect() {
    return addRule(new FaultEffect.Disconnect(false));
  }

  @Override
  public RequestRule loseReply() {
    return addRule(new FaultEffect.Disconnect(true));
  }

  private RequestRule addRule(FaultEffect effect) {
    return new RequestRuleImpl(cluster.addRule(new FaultRule(selector, effect, maxHits)));
  }

  @Override
  public String toString() {
    return selector.toString();
  }
}
