package dev.odradek.server.lab.control;

import static dev.odradek.protocol.ErrorCode.RESOURCE_NOT_FOUND;

import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.json.SchemaName;
import dev.odradek.server.lab.TestCluster;
import dev.odradek.server.lab.rule.FaultEffect;
import dev.odradek.server.lab.rule.FaultRule;
import dev.odradek.server.lab.rule.FaultRules;
import dev.odradek.server.lab.rule.RequestSelector;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Creates, describes and removes fault rules over HTTP, where each rule is known by a number. */
final class RuleOperations {
  /** Beyond this many rules, the oldest one that has ended is forgotten. */
  private static final int MAX_RETAINED_RULES = 2 * FaultRules.MAX_ACTIVE_RULES;

  enum EffectType {
    FAIL,
    DELAY,
    DISCONNECT,
    LOSE_REPLY
  }

  record RuleSpec(
      EffectType effect,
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
  record RuleState(long rule, long hits, boolean isActive, String description) {}

  @SchemaName("RuleList")
  record RuleList(List<RuleState> rules) {}

  private final TestCluster cluster;
  private final Map<Long, FaultRule> rulesById = new LinkedHashMap<>();
  private long lastId;

  RuleOperations(TestCluster cluster) {
    this.cluster = cluster;
  }

  synchronized RuleState add(RuleSpec spec) {
    if (spec.times != null && spec.times < 1) {
      throw HttpApiException.invalid(
          "A rule applies at least once. Leave times out for one that lasts.");
    }
    if (spec.partition != null) {
      TestControlOperations.requireField(spec.topic, "topic");
    }
    var selector =
        new RequestSelector(
            spec.api == null ? null : RequestSelector.of(spec.api).api(),
            spec.broker == null ? null : cluster.brokers().get(spec.broker).id(),
            spec.topic,
            spec.partition,
            spec.group,
            spec.clientId);
    rulesById.put(
        ++lastId,
        cluster.addRule(
            new FaultRule(
                selector, effectOf(spec), spec.times == null ? Long.MAX_VALUE : spec.times)));
    if (rulesById.size() > MAX_RETAINED_RULES) {
      rulesById.values().stream()
          .filter(rule -> !rule.isActive())
          .findFirst()
          .ifPresent(rulesById.values()::remove);
    }
    return describe(new Id(lastId));
  }

  private static FaultEffect effectOf(RuleSpec spec) {
    if ((spec.error != null && spec.effect != EffectType.FAIL)
        || (spec.delayMs != null && spec.effect != EffectType.DELAY)) {
      throw HttpApiException.invalid(
          "Only the effect fail takes an error, and only delay takes delayMs.");
    }
    return switch (spec.effect) {
      case FAIL -> FaultEffect.Fail.named(TestControlOperations.requireField(spec.error, "error"));
      case DELAY ->
          FaultEffect.Delay.of(
              Duration.ofMillis(TestControlOperations.requireField(spec.delayMs, "delayMs")));
      case DISCONNECT, LOSE_REPLY ->
          new FaultEffect.Disconnect(spec.effect == EffectType.LOSE_REPLY);
    };
  }

  synchronized RuleState describe(Id id) {
    FaultRule rule = find(id);
    return new RuleState(id.rule, rule.hits(), rule.isActive(), rule.toString());
  }

  synchronized RuleState remove(Id id) {
    find(id).remove();
    return describe(id);
  }

  synchronized RuleList list() {
    return new RuleList(rulesById.keySet().stream().map(id -> describe(new Id(id))).toList());
  }

  /** Ends and forgets every rule, and returns them as they were last. */
  synchronized RuleList clear() {
    rulesById.values().forEach(FaultRule::remove);
    RuleList ended = list();
    rulesById.clear();
    return ended;
  }

  private FaultRule find(Id id) {
    FaultRule rule = rulesById.get(id.rule);
    if (rule == null) {
      throw new HttpApiException(RESOURCE_NOT_FOUND, "There is no rule " + id.rule + ".");
    }
    return rule;
  }
}
