package dev.odradek.server.api.fetch;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.platform.Clock;
import dev.odradek.replica.read.Converter;
import dev.odradek.replica.read.FetchTarget;
import dev.odradek.replica.read.FetchTerms;
import dev.odradek.replica.read.Fetched;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;

/** Finishes the fetches whose records may have to be converted. */
public record OldClientFetches(Converter converter, Clock clock, Executor workers) {
  /** A fetch that found records, none of which it could be given, would come back at once. */
  private static final long PAUSE_MS = 500;

  /** Before v3, clients ask in a fixed order, and a full response would starve the last. */
  static <T> List<T> inFairOrder(List<T> wanted, int version) {
    if (version >= 3) {
      return wanted;
    }
    List<T> rotated = new ArrayList<>(wanted);
    Collections.rotate(rotated, ThreadLocalRandom.current().nextInt(wanted.size()));
    return rotated;
  }

  /** Takes the records of {@code results}. */
  CompletableFuture<List<Fetched>> convert(
      Caller caller, List<FetchTarget> targets, FetchTerms terms, List<Fetched> results) {
    if (!hasRecords(results)) {
      return completedFuture(results);
    }
    return CompletableFuture.supplyAsync(
            () -> converter.convert(targets, results, caller.version(), terms.maxBytes()), workers)
        .thenCompose(
            converted ->
                hasRecords(converted) ? completedFuture(converted) : later(converted, terms));
  }

  private CompletableFuture<List<Fetched>> later(List<Fetched> results, FetchTerms terms) {
    var paused = new CompletableFuture<List<Fetched>>();
    if (terms.maxWaitMs() <= 0 || results.stream().anyMatch(Fetched::isUrgent)) {
      paused.complete(results);
    } else {
      clock.schedule(Math.min(terms.maxWaitMs(), PAUSE_MS), () -> paused.complete(results));
    }
    return paused;
  }

  private static boolean hasRecords(List<Fetched> results) {
    return results.stream().anyMatch(each -> each.records().sizeBytes() > 0);
  }
}
