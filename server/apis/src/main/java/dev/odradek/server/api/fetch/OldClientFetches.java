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

/**
 * The extra steps for a fetch from an old client: down-conversion of their records on a worker, and
 * a fair order of their partitions.
 */
record OldClientFetches(DownConverter converter, Clock clock, Executor workers) {
  /**
   * How long a response is delayed if it found records but none is left after conversion. The
   * client would otherwise fetch again in a busy loop.
   */
  private static final long EMPTY_RESPONSE_DELAY_MS = 500;

  /**
   * Rotates the partitions at random for versions before 3. Those clients always list them in the
   * same order, so responses that reach the size limit would starve the last ones.
   */
  static <T> List<T> inFairOrder(List<T> requested, int version) {
    if (version >= 3) {
      return requested;
    }
    List<T> rotated = new ArrayList<>(requested);
    Collections.rotate(rotated, ThreadLocalRandom.current().nextInt(requested.size()));
    return rotated;
  }

  /**
   * Converts the records to the message format of the request's version. It takes ownership of the
   * records in {@code results}.
   */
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
