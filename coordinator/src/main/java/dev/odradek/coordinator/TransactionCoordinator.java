package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.CONCURRENT_TRANSACTIONS;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.transaction.Decision;
import dev.odradek.coordinator.transaction.Identity;
import dev.odradek.coordinator.transaction.Rules;
import dev.odradek.coordinator.transaction.Transaction;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Brings each transactional id's requests to the shard that holds it.
 *
 * <p>Where a client would be told to wait for markers, its request waits instead, for a short time.
 */
public final class TransactionCoordinator implements ClusterListener {
  private final Shards<TransactionShard> shards;
  private final Clock clock;

  public TransactionCoordinator(Premises premises, TransactionTools tools) {
    clock = premises.clock();
    var budget =
        new Budget(
            premises.heapBytes() / 16,
            "transactional ids and open transactions",
            "Use fewer ids",
            clock);
    shards =
        new Shards<>(
            Topic.TRANSACTION_STATE,
            premises,
            budget,
            (log, epoch, onFailure) ->
                new TransactionShard(log, epoch, tools, premises.clock(), budget, onFailure));
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    shards.follow(snapshot);
  }

  public boolean coordinates(String id) {
    return shards.holds(id);
  }

  public CompletableFuture<Decision> submit(String id, Function<Rules, Decision> event) {
    return submit(id, event, false);
  }

  /**
   * It changes nothing, so no write would show that another broker has taken over and ended the
   * transaction.
   */
  public CompletableFuture<Decision> verify(String id, Identity producer) {
    return submit(id, rules -> rules.admit(producer), true);
  }

  private CompletableFuture<Decision> submit(
      String id, Function<Rules, Decision> event, boolean needsLatestState) {
    long holdUntilMs = clock.monotonicMs() + Shards.HOLD_MS;
    return shards.use(
        shards.homeOf(id),
        Decision::refused,
        shard -> decide(shard, id, event, needsLatestState, holdUntilMs));
  }

  /**
   * Whoever has ended a transaction waits too, so that readers see its records once it is answered.
   */
  private CompletableFuture<Decision> decide(
      TransactionShard shard,
      String id,
      Function<Rules, Decision> event,
      boolean needsLatestState,
      long holdUntilMs) {
    TransactionShard.Outcome outcome = shard.run(id, event);
    Decision decision = outcome.decision();
    // Most refusals end a producer, so none may come from a coordinator that has been deposed and
    // has merely missed what its successor stored.
    boolean isRefused = decision.error() != NONE && decision.error() != CONCURRENT_TRANSACTIONS;
    if (isRefused || !decision.transaction().status().isEnding()) {
      return shard.whenSafe(decision, needsLatestState || isRefused);
    }
    return Futures.within(holdUntilMs - clock.monotonicMs(), clock, outcome.ended(), false)
        .thenCompose(
            hasEnded -> {
              if (!hasEnded) {
                return shard.whenSafe(decision, false);
              }
              return decision.error() == NONE
                  ? completedFuture(decision)
                  : decide(shard, id, event, needsLatestState, holdUntilMs);
            });
  }

  /** The id as it stands, even if its markers are on their way. */
  public CompletableFuture<Decision> look(String id) {
    return shards.use(
        shards.homeOf(id),
        Decision::refused,
        shard -> shard.whenSafe(shard.run(id, rules -> rules.unchanged(NONE)).decision(), false));
  }

  /** Waits briefly until no shard is loading, and gives NONE if it comes to that. */
  public CompletableFuture<ErrorCode> whenAllLoaded() {
    return shards.whenAllLoaded();
  }

  public SortedMap<String, Transaction> all() {
    SortedMap<String, Transaction> all = new TreeMap<>();
    shards.all().forEach(shard -> all.putAll(shard.all()));
    return all;
  }

  public void forgetIdsIdleFor(long idleMs) {
    shards
        .all()
        .forEach(
            shard ->
                shard
                    .all()
                    .keySet()
                    .forEach(id -> shard.run(id, rules -> rules.forgetIfIdleFor(idleMs))));
  }

  public void close() {
    shards.close();
  }
}
