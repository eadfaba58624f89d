package dev.odradek.server.api.produce;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static dev.odradek.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.transaction.ProducerIdAndEpoch;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.record.ValidationResult;
import dev.odradek.server.api.transaction.AddPartitionsToTxnVerifier;
import dev.odradek.server.api.transaction.AddPartitionsToTxnVerifier.TransactionalWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Finds the batches of a Produce request that would open a transaction in their partition, and has
 * them verified: see {@link AddPartitionsToTxnVerifier}. The coordinator gets one request for each
 * producer.
 */
record ProduceTxnVerifier(AddPartitionsToTxnVerifier verifier) {
  private static final int FIRST_VERSION_WITH_ABORTABLE = 11;
  private static final int FIRST_VERSION_WITH_TRANSACTION_V2 = 12;

  /** Completes when every write has been verified, has failed, or needs no verification. */
  CompletableFuture<?> verify(
      List<PartitionWrite> writes, @Nullable String transactionalId, int version) {
    Map<TransactionalWriter, List<PartitionWrite>> unverified = new HashMap<>(0);
    for (PartitionWrite write : writes) {
      ProducerIdAndEpoch producer = write.transactionalProducer();
      if (producer != null && transactionalId == null) {
        write.fail(TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
      } else if (producer != null && transactionalId != null) {
        var writer =
            new TransactionalWriter(
                transactionalId,
                producer,
                version >= FIRST_VERSION_WITH_TRANSACTION_V2,
                version >= FIRST_VERSION_WITH_ABORTABLE);
        if (write.beginVerification(writer)) {
          unverified.computeIfAbsent(writer, key -> new ArrayList<>()).add(write);
        }
      }
    }
    return unverified.isEmpty()
        ? completedFuture(unverified)
        : Futures.all(
            unverified.entrySet().stream()
                .map(each -> verifyWithCoordinator(each.getKey(), each.getValue()))
                .toList());
  }

  private CompletableFuture<Void> verifyWithCoordinator(
      TransactionalWriter writer, List<PartitionWrite> writes) {
    return verifier
        .addOrVerify(writer, writes.stream().map(PartitionWrite::name).toList())
        .thenAccept(
            errorOf -> {
              for (PartitionWrite write : writes) {
                ErrorCode error = errorOf.apply(write.name());
                if (error == COORDINATOR_NOT_AVAILABLE) {
                  // Older producers treat any coordinator error in a Produce response as fatal, but
                  // retry on this one.
                  write.reject(
                      new ValidationResult.Rejected(
                          NOT_ENOUGH_REPLICAS,
                          "The transaction's coordinator cannot confirm it yet."));
                } else if (error != NONE) {
                  write.fail(error);
                }
              }
            });
  }
}
