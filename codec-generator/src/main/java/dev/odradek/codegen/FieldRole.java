package dev.odradek.codegen;

import org.jspecify.annotations.Nullable;

/**
 * What a field stands for, such as a topic or an error. {@code MessageVisitor} has a method for
 * each role, and a struct's fields are visited in this order.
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

  /**
   * Returns a field's role, if it has one. The schemas mark topic names and group ids by entity
   * type, and the other roles are recognized by the field's name.
   */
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
