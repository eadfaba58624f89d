package dev.odradek.server.api;

import java.util.concurrent.Executor;

/** The sender of one request, and what a handler may ask of its connection. */
public interface Caller {
  int version();

  String clientId();

  Peer peer();

  /** The connection's event loop. */
  Executor loop();

  /** Says that a Produce has appended all it will. Its bytes are freed, and the next may start. */
  void finishAppending();

  /**
   * Runs {@code answerNow} on the loop, should the client come to need something else, or leave.
   */
  void onImpatience(Runnable answerNow);

  void sendNoResponse();

  /** Closes the connection when the response's turn comes, instead of sending it. */
  void hangUp(String reason);
}
