package dev.odradek.compat.differential;

import dev.odradek.protocol.wire.Message;

/** A request, and what its sender learns from the reply. */
record GeneratedRequest(
    Message request, java.util.function.Consumer<Message> onResponse, String remark) {
  static GeneratedRequest of(Message request) {
    return new GeneratedRequest(request, response -> {}, "");
  }

  static <R> GeneratedRequest of(
      Message request, Class<R> type, java.util.function.Consumer<R> onResponse) {
    return new GeneratedRequest(request, response -> onResponse.accept(type.cast(response)), "");
  }

  /** Says what is unusual about the request, for the list of differences to go by. */
  GeneratedRequest withRemark(Object oddity) {
    return oddity == null ? this : new GeneratedRequest(request, onResponse, " " + oddity);
  }
}
