package dev.odradek.codegen;

import static java.util.Objects.requireNonNull;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One field of a struct. Its value, or each element if it is an array, is either a primitive or a
 * struct.
 */
record Field(
    String name,
    boolean isArray,
    @Nullable PrimitiveType primitive,
    @Nullable Struct struct,
    Versions versions,
    Versions nullableVersions,
    @Nullable Integer tag,
    @Nullable String declaredDefault,
    @Nullable FieldRole role) {

  boolean isNullable() {
    return !nullableVersions.isEmpty();
  }

  boolean holdsRecords() {
    return struct == null ? primitive == PrimitiveType.RECORDS : struct.holdsRecords();
  }

  String elementType() {
    return primitive == null ? requireNonNull(struct).name() : primitive.boxedType;
  }

  String javaType() {
    String type =
        isArray
            ? "List<" + elementType() + ">"
            : primitive == null ? elementType() : primitive.javaType;
    if (!isNullable()) {
      return type;
    }
    return type.equals("byte[]") ? "byte @Nullable []" : "@Nullable " + type;
  }

  String defaultValue() {
    if ("null".equals(declaredDefault)) {
      return "null";
    }
    if (isArray) {
      return "List.of()";
    }
    if (primitive == null) {
      return "new " + elementType() + "()";
    }
    if (declaredDefault == null || declaredDefault.isEmpty() || primitive == PrimitiveType.ERROR) {
      return primitive.zeroValue;
    }
    return switch (primitive) {
      case STRING -> '"' + declaredDefault + '"';
      case INT64 -> declaredDefault + "L";
      default -> declaredDefault;
    };
  }

  /**
   * Returns a Java condition that is true if the field differs from its default. A tagged field is
   * sent only then.
   */
  String isSetCondition() {
    String self = "this." + name;
    if (defaultValue().equals("null")) {
      return self + " != null";
    }
    String orNull = isNullable() ? self + " == null || " : "";
    if (isArray) {
      return "(" + orNull + "!" + self + ".isEmpty())";
    }
    if (primitive == null) {
      return "(" + orNull + self + ".isSet())";
    }
    return switch (primitive) {
      case UUID, STRING -> "!" + defaultValue() + ".equals(" + self + ")";
      default -> self + " != " + defaultValue();
    };
  }
}
