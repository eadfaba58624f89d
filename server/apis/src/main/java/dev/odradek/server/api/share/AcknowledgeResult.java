package dev.odradek.server.api.share;

import dev.odradek.protocol.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * What became of one partition's acknowledgements.
 *
 * @param confirmedEpoch the leader epoch in which they were stored, which shows that no later
 *     leader has delivered anything
 */
record AcknowledgeResult(ErrorCode error, @Nullable String message, int confirmedEpoch) {
  static final int NO_EPOCH = -1;

  static AcknowledgeResult of(ErrorCode error) {
    return new AcknowledgeResult(
        error,
        switch (error) {
          case INVALID_RECORD_STATE ->
              "The member does not hold these records. Their lock has run out, their leader has changed, or they are acknowledged already.";
          case INVALID_REQUEST ->
              "The acknowledgements reach past the records that have been delivered.";
          case COORDINATOR_NOT_AVAILABLE ->
              "The acknowledgements could not be stored in time. Send them again, or expect the records again.";
          default -> null;
        },
        NO_EPOCH);
  }
}
