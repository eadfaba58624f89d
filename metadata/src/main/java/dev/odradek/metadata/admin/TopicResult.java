package dev.odradek.metadata.admin;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import org.jspecify.annotations.Nullable;

/** The topic that was created, expanded or deleted, or the error that prevented it. */
public record TopicResult(ErrorCode error, @Nullable String message, @Nullable Topic topic) {
  static TopicResult succeeded(Topic topic) {
    return new TopicResult(NONE, null, topic);
  }

  public static TopicResult rejected(ApiException rejection) {
    return new TopicResult(rejection.error(), rejection.getMessage(), null);
  }
}
