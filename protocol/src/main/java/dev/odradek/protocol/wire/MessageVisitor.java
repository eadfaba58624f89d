package dev.odradek.protocol.wire;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Receives the groups, topics, partitions and errors of any message, without knowing its API. A
 * partition belongs to the topic that was visited last, and an error to whatever was visited before
 * it.
 */
public interface MessageVisitor {
  /** Visits a topic's name, which is empty in a version that has topic ids instead. */
  void topic(@Nullable String name);

  /** Visits a topic's id, which is zero in a version that has names instead. */
  void topicId(Uuid id);

  void partition(int index);

  void group(String id);

  void error(ErrorCode error);

  /** Visits the error message that belongs to the last error. */
  default void message(String text) {}
}
