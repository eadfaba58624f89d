package dev.odradek.codegen;

import org.jspecify.annotations.Nullable;

/**
 * What a field says that its message is about. Each has a method on {@code MessageVisitor}, and is
 * told in this order.
 */
enum FieldRole {
  GROUP("group"),
  TOPIC("topic"),
  TOPIC_ID("topicId"),
  PARTITION("partition"),
  ERROR("error"),
  MESSAGE("message");

  final String method;

  FieldRole(String method) {
    this.method = method;
  }

  /** The schemas mark names as entities. The rest is known by its field's name. */
  static @Nullable FieldRole of(
      String name, @Nullable Object entityType, @Nullable PrimitiveType type) {
    if (type == PrimitiveType.ERROR) {
      return ERROR;
    }
    if (type == PrimitiveType.STRING && name.equals("ErrorMessage")) {
      return MESSAGE;
    }
    if (type == PrimitiveType.UUID && name.equals("TopicId")) {
      return TOPIC_ID;
    }
    if (type == PrimitiveType.INT32 && name.matches("Index|Partition(s|Id|Index|Indexes)?")) {
      return PARTITION;
    }
    return "topicName".equals(entityType) ? TOPIC : "groupId".equals(entityType) ? GROUP : null;
  }
}
