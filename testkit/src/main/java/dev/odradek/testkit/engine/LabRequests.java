package dev.odradek.testkit.engine;

import static java.util.Objects.requireNonNull;

import dev.odradek.server.lab.Lab;
import dev.odradek.server.lab.rule.Effect;
import dev.odradek.server.lab.rule.Rule;
import dev.odradek.server.lab.rule.Selector;
import dev.odradek.testkit.RequestRule;
import dev.odradek.testkit.Requests;
import java.time.Duration;

record LabRequests(Lab lab, Selector selector, long maxHits) implements Requests {
  private record LabRule(Rule rule) implements RequestRule {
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

  private Requests with(Selector narrower) {
    return new LabRequests(lab, narrower, maxHits);
  }

  @Override
  public Requests atBroker(int brokerId) {
    return with(selector.withBroker(lab.nodes().get(brokerId).id()));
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
    return new LabRequests(lab, selector, count);
  }

  @Override
  public RequestRule failWith(String error) {
    return enact(Effect.Fail.named(error));
  }

  @Override
  public RequestRule delay(Duration delay) {
    return enact(Effect.Delay.of(delay));
  }

  @Override
  public RequestRule disconnect() {
    return enact(new Effect.Disconnect(false));
  }

  @Override
  public RequestRule loseReply() {
    return enact(new Effect.Disconnect(true));
  }

  private RequestRule enact(Effect effect) {
    return new LabRule(lab.add(new Rule(selector, effect, maxHits)));
  }

  @Override
  public String toString() {
    return selector.toString();
  }
}
