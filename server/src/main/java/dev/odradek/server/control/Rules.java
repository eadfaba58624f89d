package dev.odradek.server.control;

import static dev.odradek.protocol.ErrorCode.RESOURCE_NOT_FOUND;

import dev.odradek.server.desk.Problem;
import dev.odradek.server.json.SchemaName;
import dev.odradek.server.lab.Lab;
import dev.odradek.server.lab.rule.Effect;
import dev.odradek.server.lab.rule.Rule;
import dev.odradek.server.lab.rule.RuleBook;
import dev.odradek.server.lab.rule.Selector;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rules that were made over HTTP, by number. */
final class Rules {
  /** Of those that have ended, the oldest are forgotten past this. */
  private static final int REMEMBERED = 2 * RuleBook.MAX_LIVE_RULES;

  enum Kind {
    FAIL,
    DELAY,
    DISCONNECT,
    LOSE_REPLY
  }

  record Wish(
      Kind effect,
      @Nullable String error,
      @Nullable Long delayMs,
      @Nullable Integer times,
      @Nullable String api,
      @Nullable Integer broker,
      @Nullable String topic,
      @Nullable Integer partition,
      @Nullable String group,
      @Nullable String clientId) {}

  record Id(long rule) {}

  @SchemaName("RuleState")
  record RuleState(long rule, long hits, String description) {}

  private final Lab lab;
  private final Map<Long, Rule> made = new LinkedHashMap<>();
  private long lastId;

  Rules(Lab lab) {
    this.lab = lab;
  }

  synchronized RuleState add(Wish wish) {
    if (wish.times != null && wish.times < 1) {
      throw Problem.invalid("A rule applies at least once. Leave times out for one that lasts.");
    }
    if (wish.partition != null) {
      Controls.needed(wish.topic, "topic");
    }
    var selector =
        new Selector(
            wish.api == null ? null : Selector.of(wish.api).api(),
            wish.broker == null ? null : lab.nodes().get(wish.broker).id(),
            wish.topic,
            wish.partition,
            wish.group,
            wish.clientId);
    made.put(
        ++lastId,
        lab.add(
            new Rule(selector, effectOf(wish), wish.times == null ? Long.MAX_VALUE : wish.times)));
    if (made.size() > REMEMBERED) {
      made.values().stream()
          .filter(rule -> !rule.isLive())
          .findFirst()
          .ifPresent(made.values()::remove);
    }
    return describe(new Id(lastId));
  }

  private static Effect effectOf(Wish wish) {
    if ((wish.error != null && wish.effect != Kind.FAIL)
        || (wish.delayMs != null && wish.effect != Kind.DELAY)) {
      throw Problem.invalid("Only the effect fail takes an error, and only delay takes delayMs.");
    }
    return switch (wish.effect) {
      case FAIL -> Effect.Fail.named(Controls.needed(wish.error, "error"));
      case DELAY -> Effect.Delay.of(Duration.ofMillis(Controls.needed(wish.delayMs, "delayMs")));
      case DISCONNECT, LOSE_REPLY -> new Effect.Disconnect(wish.effect == Kind.LOSE_REPLY);
    };
  }

  synchronized RuleState describe(Id id) {
    Rule rule = find(id);
    return new RuleState(id.rule, rule.hits(), rule.toString());
  }

  synchronized RuleState remove(Id id) {
    find(id).remove();
    return describe(id);
  }

  private Rule find(Id id) {
    Rule rule = made.get(id.rule);
    if (rule == null) {
      throw new Problem(RESOURCE_NOT_FOUND, "There is no rule " + id.rule + ".");
    }
    return rule;
  }
}
