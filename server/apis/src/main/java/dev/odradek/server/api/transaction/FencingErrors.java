package dev.odradek.server.api.transaction;

import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static dev.odradek.protocol.ErrorCode.PRODUCER_FENCED;

import dev.odradek.protocol.ErrorCode;

/**
 * Replaces PRODUCER_FENCED (KIP-588) by INVALID_PRODUCER_EPOCH for clients that are too old to know
 * it.
 */
public final class FencingErrors {
  private FencingErrors() {}

  public static ErrorCode forClient(ErrorCode error, boolean supportsProducerFenced) {
    return error == PRODUCER_FENCED && !supportsProducerFenced ? INVALID_PRODUCER_EPOCH : error;
  }
}
