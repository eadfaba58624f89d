package dev.odradek.protocol.wire;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Is told what a message is about. A partition is of the last topic, and an error of what came
 * before it.
 */
public interface MessageVisitor {
  /** It is empty in a version that has ids instead. */
  void topic(@Nullable String name);

  /** It is zero in a version that has names instead. */
  void topicId(Uuid id);

  void partition(int index);

  void group(String id);

  void error(ErrorCode error);

  /** It explains the last error. */
  default void message(String text) {}
}
