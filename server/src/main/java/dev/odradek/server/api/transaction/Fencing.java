package dev.odradek.server.api.transaction;

import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static dev.odradek.protocol.ErrorCode.PRODUCER_FENCED;

import dev.odradek.protocol.ErrorCode;

/** How a producer is told that another has replaced it (KIP-588). */
public final class Fencing {
  private Fencing() {}

  public static ErrorCode told(ErrorCode error, boolean knowsProducerFenced) {
    return error == PRODUCER_FENCED && !knowsProducerFenced ? INVALID_PRODUCER_EPOCH : error;
  }
}
