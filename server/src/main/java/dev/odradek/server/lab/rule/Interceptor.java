package dev.odradek.server.lab.rule;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.Records;
import dev.odradek.server.api.Caller;
import dev.odradek.server.api.Route;
import dev.odradek.server.lab.fault.Grip;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Stands between one broker's connections and its handlers. Other brokers' requests meet no rule.
 *
 * <p>A fetch in a session does not name its partitions. So a client has none while a rule may be
 * for its fetches.
 */
public record Interceptor(
    int brokerId, RuleBook rules, Refusals refusals, Grip grip, Supplier<ClusterSnapshot> cluster) {
  private static final int NO_SESSION_EPOCH = -1;

  public Route<?> wrap(Route<?> route) {
    return new Route<>(
        route.key(),
        (caller, request) ->
            grip.serve(
                caller.loop(),
                () ->
                    caller.clientId().equals(Peers.CLIENT_ID)
                        ? route.handle(caller, request)
                        : serveClient(route, caller, request)));
  }

  private CompletableFuture<Message> serveClient(Route<?> route, Caller caller, Message request) {
    List<Rule> candidates = candidates(route, caller);
    if (request instanceof FetchRequest fetch && !candidates.isEmpty()) {
      if (fetch.sessionEpoch() > 0) {
        return completedFuture(sessionLost());
      }
      fetch.sessionEpoch(NO_SESSION_EPOCH);
    }
    return apply(candidates, route, caller, request)
        .thenApply(
            response -> {
              if (response instanceof FetchResponse fetched
                  && !candidates.containsAll(candidates(route, caller))) {
                // It was waiting when a rule came, and would slip past that.
                fetched.releaseRecords();
                return fetched.sessionId() == 0 ? withoutRecords(fetched) : sessionLost();
              }
              note(route.key(), caller, request, response);
              return response;
            });
  }

  private List<Rule> candidates(Route<?> route, Caller caller) {
    List<Rule> live = rules.live();
    return live.isEmpty()
        ? live
        : live.stream()
            .filter(rule -> rule.selector.mayMatch(route.key(), brokerId, caller.clientId()))
            .toList();
  }

  private static FetchResponse sessionLost() {
    return new FetchResponse().errorCode(ErrorCode.FETCH_SESSION_ID_NOT_FOUND);
  }

  private static FetchResponse withoutRecords(FetchResponse response) {
    response
        .responses()
        .forEach(topic -> topic.partitions().forEach(each -> each.records(Records.EMPTY)));
    return response;
  }

  private CompletableFuture<? extends Message> apply(
      List<Rule> candidates, Route<?> route, Caller caller, Message request) {
    if (!candidates.isEmpty()) {
      var subjects = new Subjects(request, cluster);
      for (Rule rule : candidates) {
        if (rule.selector.matches(subjects) && rule.hit()) {
          return apply(rule, route, caller, request);
        }
      }
    }
    return route.handle(caller, request);
  }

  private CompletableFuture<? extends Message> apply(
      Rule rule, Route<?> route, Caller caller, Message request) {
    if (rule.effect instanceof Effect.Fail fail) {
      return new Sabotage(route, caller, rule.selector, fail.error(), cluster.get()).fail(request);
    }
    if (rule.effect instanceof Effect.Delay delay) {
      return grip.serveAfter(delay.delayMs(), caller.loop(), () -> route.handle(caller, request));
    }
    return ((Effect.Disconnect) rule.effect).isCarriedOutFirst()
        ? route.handle(caller, request).thenCompose(Grip::lose)
        : Grip.disconnect();
  }

  private void note(ApiKey api, Caller caller, Message request, Message response) {
    var answered = new Subjects(response, cluster);
    // A new member is always told that first.
    if (answered.error == NONE || answered.error == ErrorCode.MEMBER_ID_REQUIRED) {
      return;
    }
    TopicPartition failed = answered.failed;
    List<String> groups = new Subjects(request, cluster).groups;
    refusals.add(
        "%s v%d from %s at broker %d%s%s: %s"
            .formatted(
                api.title(),
                caller.version(),
                quote(caller.clientId()),
                brokerId,
                groups.isEmpty() ? "" : " of group " + quote(groups.get(0)),
                failed == null
                    ? ""
                    : " for "
                        + quote(
                            failed.partition() == Subjects.WHOLE
                                ? failed.topic()
                                : failed.toString()),
                answered.error));
  }
}
