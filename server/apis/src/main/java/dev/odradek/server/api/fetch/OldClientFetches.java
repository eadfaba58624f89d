package dev.odradek.server.api.fetch;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.platform.Clock;
import dev.odradek.replica.read.DownConverter;
import dev.odradek.replica.read.FetchParams;
import dev.odradek.replica.read.FetchTarget;
import dev.odradek.replica.read.LogReadResult;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;

/** Finishes the fetches whose records may have to be converted. */
public record OldClientFetches(DownConverter converter, Clock clock, Executor workers) {
  /** A fetch that found records, none of which it could be given, would come back at once. */
  private static final long EMPTY_RESPONSE_DELAY_MS = 500;

  /** Before v3, clients ask in a fixed order, and a full response would starve the last. */
  static <T> List<T> inFairOrder(List<T> requested, int version) {
    if (version >= 3) {
      return requested;
    }
    List<T> rotated = new ArrayList<>(requested);
    Collections.rotate(rotated, ThreadLocalRandom.current().nextInt(requested.size()));
    return rotated;
  }

  /** Takes the records of {@code results}. */
  CompletableFuture<List<LogReadResult>> convert(
      RequestContext context,
      List<FetchTarget> targets,
      FetchParams params,
      List<LogReadResult> results) {
    if (!hasRecords(results)) {
      return completedFuture(results);
    }
    return CompletableFuture.supplyAsync(
            () -> converter.convert(targets, results, context.version(), params.maxBytes()),
            workers)
        .thenCompose(
            converted ->
                hasRecords(converted) ? completedFuture(converted) : delayed(converted, params));
  }

  private CompletableFuture<List<LogReadResult>> delayed(
      List<LogReadResult> results, FetchParams params) {
    var response = new CompletableFuture<List<LogReadResult>>();
    if (params.maxWaitMs() <= 0 || results.stream().anyMatch(LogReadResult::mustRespondNow)) {
      response.complete(results);
    } else {
      clock.schedule(
          Math.min(params.maxWaitMs(), EMPTY_RESPONSE_DELAY_MS), () -> response.complete(results));
    }
    return response;
  }

  private static boolean hasRecords(List<LogReadResult> results) {
    return results.stream().anyMatch(each -> each.records().sizeBytes() > 0);
  }
}
