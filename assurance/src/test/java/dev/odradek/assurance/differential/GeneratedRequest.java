package dev.odradek.assurance.differential;

import dev.odradek.protocol.wire.Message;

/** A request, with a callback by which its generator learns ids and epochs from the response. */
record GeneratedRequest(
    Message request, java.util.function.Consumer<Message> onResponse, String remark) {
  static GeneratedRequest of(Message request) {
    return new GeneratedRequest(request, response -> {}, "");
  }

  static <R> GeneratedRequest of(
      Message request, Class<R> type, java.util.function.Consumer<R> onResponse) {
    return new GeneratedRequest(request, response -> onResponse.accept(type.cast(response)), "");
  }

  /**
   * Adds a remark on what is unusual about the request, which the patterns of known differences can
   * match.
   */
  GeneratedRequest withRemark(Object oddity) {
    return oddity == null ? this : new GeneratedRequest(request, onResponse, " " + oddity);
  }
}
