package dev.odradek.server.api.produce;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static dev.odradek.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.transaction.Identity;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.record.Verdict;
import dev.odradek.server.api.transaction.Enlistment;
import dev.odradek.server.api.transaction.Enlistment.Applicant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Gets a Produce's batches their coordinator's leave to begin a transaction in their partitions.
 */
public record TransactionalWrites(Enlistment enlistment) {
  private static final int FIRST_VERSION_WITH_ABORTABLE = 11;
  private static final int FIRST_VERSION_WITH_OWN_EPOCH = 12;

  /** Completes when each write may be appended, or has failed. */
  CompletableFuture<?> clear(
      List<PartitionWrite> writes, @Nullable String transactionalId, int version) {
    Map<Applicant, List<PartitionWrite>> newcomers = new HashMap<>(0);
    for (PartitionWrite write : writes) {
      Identity producer = write.transactionalProducer();
      if (producer != null && transactionalId == null) {
        write.fail(TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
      } else if (producer != null && transactionalId != null) {
        var applicant =
            new Applicant(
                transactionalId,
                producer,
                version >= FIRST_VERSION_WITH_OWN_EPOCH,
                version >= FIRST_VERSION_WITH_ABORTABLE);
        if (write.seekClearance(applicant)) {
          newcomers.computeIfAbsent(applicant, key -> new ArrayList<>()).add(write);
        }
      }
    }
    return newcomers.isEmpty()
        ? completedFuture(newcomers)
        : Futures.all(
            newcomers.entrySet().stream()
                .map(each -> enlist(each.getKey(), each.getValue()))
                .toList());
  }

  private CompletableFuture<Void> enlist(Applicant applicant, List<PartitionWrite> writes) {
    return enlistment
        .enlist(applicant, writes.stream().map(PartitionWrite::name).toList())
        .thenAccept(
            outcomes -> {
              for (PartitionWrite write : writes) {
                ErrorCode error = outcomes.apply(write.name());
                if (error == COORDINATOR_NOT_AVAILABLE) {
                  // Older producers would give up on any error that names the coordinator.
                  write.reject(
                      new Verdict.Rejected(
                          NOT_ENOUGH_REPLICAS,
                          "The transaction's coordinator cannot confirm it yet."));
                } else if (error != NONE) {
                  write.fail(error);
                }
              }
            });
  }
}
