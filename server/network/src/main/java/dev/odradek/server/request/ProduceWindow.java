package dev.odradek.server.request;

/**
 * How far one connection's Produce requests may be appended ahead of their answers.
 *
 * <p>Kafka appends none ahead, and so a producer under {@code acks=all} cannot outrun the
 * followers. Here it may be ahead by what a follower takes in one fetch, which keeps them busy.
 */
public record ProduceWindow(int maxBytes) {
  private static final int MAX_REQUESTS = 64;

  /** Whether another request may start, beside those that have appended and are unanswered. */
  public boolean hasRoom(int inFlightRequests, long inFlightBytes) {
    return inFlightRequests < MAX_REQUESTS && inFlightBytes < maxBytes;
  }
}
