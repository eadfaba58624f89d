package dev.odradek.metadata.admin;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import dev.odradek.metadata.access.ResourceType;
import dev.odradek.metadata.cluster.TopicName;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.protocol.ErrorCode;

/** One item of an admin request cannot be done. The other items go ahead. */
public final class Refusal extends Exception {
  private final ErrorCode error;

  public Refusal(ErrorCode error, String reason) {
    super(reason, null, false, false);
    this.error = error;
  }

  public static Refusal noSuchTopic(String name) {
    return new Refusal(UNKNOWN_TOPIC_OR_PARTITION, "Topic " + quote(name) + " does not exist.");
  }

  public static Refusal denied(ResourceType type) {
    ErrorCode error =
        switch (type) {
          case TOPIC -> ErrorCode.TOPIC_AUTHORIZATION_FAILED;
          case GROUP -> ErrorCode.GROUP_AUTHORIZATION_FAILED;
          case CLUSTER -> ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
          case TRANSACTIONAL_ID -> ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
        };
    return new Refusal(
        error,
        "Authorization failed: no ACL allows it. The broker's log names the one that is needed.");
  }

  public static void unlessLegal(String topicName) throws Refusal {
    if (!TopicName.isLegal(topicName)) {
      throw new Refusal(
          INVALID_TOPIC_EXCEPTION,
          "Topic name %s is invalid: it must be 1 to %d ASCII letters, digits, '.', '_' or '-', and not '.' or '..'."
              .formatted(quote(topicName), TopicName.MAX_LENGTH));
    }
  }

  static Refusal of(StoreException failure) {
    return new Refusal(KAFKA_STORAGE_ERROR, failure.getMessage() + ".");
  }

  public ErrorCode error() {
    return error;
  }
}
