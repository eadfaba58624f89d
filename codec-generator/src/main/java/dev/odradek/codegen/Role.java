package dev.odradek.codegen;

import org.jspecify.annotations.Nullable;

/**
 * What a field says that its message is about. Each has a method on {@code Outline}, and is told in
 * this order.
 */
enum Role {
  GROUP("group"),
  TOPIC("topic"),
  TOPIC_ID("topicId"),
  PARTITION("partition"),
  ERROR("error"),
  MESSAGE("message");

  final String method;

  Role(String method) {
    this.method = method;
  }

  /** The schemas mark names as entities. The rest is known by its field's name. */
  static @Nullable Role of(String name, @Nullable Object entityType, @Nullable Primitive type) {
    if (type == Primitive.ERROR) {
      return ERROR;
    }
    if (type == Primitive.STRING && name.equals("ErrorMessage")) {
      return MESSAGE;
    }
    if (type == Primitive.UUID && name.equals("TopicId")) {
      return TOPIC_ID;
    }
    if (type == Primitive.INT32 && name.matches("Index|Partition(s|Id|Index|Indexes)?")) {
      return PARTITION;
    }
    return "topicName".equals(entityType) ? TOPIC : "groupId".equals(entityType) ? GROUP : null;
  }
}
