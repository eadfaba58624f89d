package dev.odradek.compat.differential;

import dev.odradek.protocol.wire.Message;

/** A request, and what its sender learns from the reply. */
record Step(Message request, java.util.function.Consumer<Message> lesson, String remark) {
  static Step of(Message request) {
    return new Step(request, reply -> {}, "");
  }

  static <R> Step of(Message request, Class<R> type, java.util.function.Consumer<R> lesson) {
    return new Step(request, reply -> lesson.accept(type.cast(reply)), "");
  }

  /** Says what is unusual about the request, for the list of differences to go by. */
  Step remarking(Object oddity) {
    return oddity == null ? this : new Step(request, lesson, " " + oddity);
  }
}
