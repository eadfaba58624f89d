package dev.odradek.server.request;

/**
 * Limits how many of a connection's Produce requests may be appended while earlier ones still wait
 * for their responses.
 *
 * <p>Kafka serves one request of a connection at a time, so a producer with {@code acks=all} cannot
 * get ahead of the followers. Here it may be ahead by as much as a follower takes in one fetch,
 * which keeps the followers busy without letting them fall behind.
 */
public record ProduceWindow(int maxBytes) {
  private static final int MAX_REQUESTS = 64;

  /**
   * Returns true if another Produce may start, given those that have appended and have no response
   * yet.
   */
  public boolean hasRoom(int inFlightRequests, long inFlightBytes) {
    return inFlightRequests < MAX_REQUESTS && inFlightBytes < maxBytes;
  }
}
