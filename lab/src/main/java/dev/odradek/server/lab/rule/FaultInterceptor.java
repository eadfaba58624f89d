package dev.odradek.server.lab.rule;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.ShareFetchRequest;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.Records;
import dev.odradek.server.lab.fault.PauseGate;
import dev.odradek.server.request.RequestContext;
import dev.odradek.server.request.Route;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Applies the fault rules to one broker's requests, by wrapping its routes. No rule applies to
 * requests from other brokers.
 *
 * <p>An incremental fetch does not name its partitions, so no rule could be matched against it. A
 * client is therefore denied a fetch session while a rule may apply to its fetches.
 */
public record FaultInterceptor(
    int brokerId,
    FaultRules rules,
    RecentErrors recentErrors,
    PauseGate pauseGate,
    ShareSessionPartitions shareSessions,
    Supplier<ClusterSnapshot> cluster) {
  private static final int NO_SESSION_EPOCH = -1;

  public Route<?> wrap(Route<?> route) {
    return new Route<>(
        route.key(),
        (context, request) ->
            pauseGate.serve(
                context.eventLoop(),
                () ->
                    context.clientId().equals(InterBrokerClient.CLIENT_ID)
                        ? route.handle(context, request)
                        : serveClient(route, context, request)));
  }

  private CompletableFuture<Message> serveClient(
      Route<?> route, RequestContext context, Message request) {
    List<FaultRule> candidates = candidates(route, context);
    if (request instanceof FetchRequest fetch && !candidates.isEmpty()) {
      if (fetch.sessionEpoch() > 0) {
        return completedFuture(sessionNotFound());
      }
      fetch.sessionEpoch(NO_SESSION_EPOCH);
    }
    if (request instanceof ShareFetchRequest fetch) {
      shareSessions.follow(context, fetch, !candidates.isEmpty());
    }
    return apply(candidates, route, context, request)
        .thenApply(
            response -> {
              if (response instanceof FetchResponse fetched
                  && !candidates.containsAll(candidates(route, context))) {
                // A rule was added while this fetch was waiting, and its records would bypass that
                // rule.
                fetched.releaseRecords();
                return fetched.sessionId() == 0 ? withoutRecords(fetched) : sessionNotFound();
              }
              recordIfFailed(route.key(), context, request, response);
              return response;
            });
  }

  private List<FaultRule> candidates(Route<?> route, RequestContext context) {
    List<FaultRule> active = rules.active();
    return active.isEmpty()
        ? active
        : active.stream()
            .filter(rule -> rule.selector.mayMatch(route.key(), brokerId, context.clientId()))
            .toList();
  }

  private static FetchResponse sessionNotFound() {
    return new FetchResponse().errorCode(ErrorCode.FETCH_SESSION_ID_NOT_FOUND);
  }

  private static FetchResponse withoutRecords(FetchResponse response) {
    response
        .responses()
        .forEach(topic -> topic.partitions().forEach(each -> each.records(Records.EMPTY)));
    return response;
  }

  private CompletableFuture<? extends Message> apply(
      List<FaultRule> candidates, Route<?> route, RequestContext context, Message request) {
    if (!candidates.isEmpty()) {
      var targets = new MessageTargets(request, cluster);
      for (FaultRule rule : candidates) {
        if (rule.selector.matches(targets) && rule.tryHit()) {
          return apply(rule, route, context, request);
        }
      }
    }
    return route.handle(context, request);
  }

  private CompletableFuture<? extends Message> apply(
      FaultRule rule, Route<?> route, RequestContext context, Message request) {
    if (rule.effect instanceof FaultEffect.Fail fail) {
      return new ErrorInjector(route, context, rule.selector, fail.error(), cluster.get())
          .fail(request);
    }
    if (rule.effect instanceof FaultEffect.Delay delay) {
      long clearings = rules.clearings();
      return pauseGate.serveAfter(
          delay.delayMs(),
          () -> rules.clearings() != clearings,
          context.eventLoop(),
          () -> route.handle(context, request));
    }
    return ((FaultEffect.Disconnect) rule.effect).isHandledFirst()
        ? route.handle(context, request).thenCompose(PauseGate::dropResponse)
        : PauseGate.disconnect();
  }

  private void recordIfFailed(
      ApiKey api, RequestContext context, Message request, Message response) {
    var responseTargets = new MessageTargets(response, cluster);
    // MEMBER_ID_REQUIRED is a normal step of every new member's join.
    if (responseTargets.error == NONE || responseTargets.error == ErrorCode.MEMBER_ID_REQUIRED) {
      return;
    }
    TopicPartition failed = responseTargets.failedPartition;
    List<String> groups = new MessageTargets(request, cluster).groups;
    recentErrors.add(
        "%s v%d from %s at broker %d%s%s: %s"
            .formatted(
                api.title(),
                context.version(),
                quote(context.clientId()),
                brokerId,
                groups.isEmpty() ? "" : " of group " + quote(groups.get(0)),
                failed == null
                    ? ""
                    : " for "
                        + quote(
                            failed.partition() == MessageTargets.WHOLE_TOPIC
                                ? failed.topic()
                                : failed.toString()),
                responseTargets.error));
  }
}
