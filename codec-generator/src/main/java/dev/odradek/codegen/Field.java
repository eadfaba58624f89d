package dev.odradek.codegen;

import static java.util.Objects.requireNonNull;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One field of a struct. Its value, or each element of it, is a primitive or else a struct. */
record Field(
    String name,
    boolean isArray,
    @Nullable Primitive primitive,
    @Nullable Struct struct,
    Versions versions,
    Versions nullableVersions,
    @Nullable Integer tag,
    @Nullable String statedDefault,
    @Nullable Role role) {

  boolean isNullable() {
    return !nullableVersions.isEmpty();
  }

  boolean holdsRecords() {
    return struct == null ? primitive == Primitive.RECORDS : struct.holdsRecords();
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
    if ("null".equals(statedDefault)) {
      return "null";
    }
    if (isArray) {
      return "List.of()";
    }
    if (primitive == null) {
      return "new " + elementType() + "()";
    }
    if (statedDefault == null || statedDefault.isEmpty() || primitive == Primitive.ERROR) {
      return primitive.zero;
    }
    return switch (primitive) {
      case STRING -> '"' + statedDefault + '"';
      case INT64 -> statedDefault + "L";
      default -> statedDefault;
    };
  }

  /** A Java test for "this field has left its default", without which a tag is not sent. */
  String isSetTest() {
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
