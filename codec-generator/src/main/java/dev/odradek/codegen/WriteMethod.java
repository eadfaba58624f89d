package dev.odradek.codegen;

import java.util.StringJoiner;

/**
 * Generates a struct's {@code write} method, which skips the fields that a version does not have.
 */
record WriteMethod(JavaSource source, Schema schema) {
  void write(Struct struct) {
    source.block(
        "public void write(WireWriter out, int version)",
        () -> {
          if (struct.equals(schema.body())) {
            source.line(
                "out.flexible(%s);".formatted(schema.flexible().condition(schema.versions())));
          }
          for (Field field : struct.untagged()) {
            source.when(field.versions().condition(schema.versions()), () -> write(field, "out"));
          }
          source.when(schema.flexible().condition(schema.versions()), () -> writeTags(struct));
        });
  }

  private void writeTags(Struct struct) {
    var count = new StringJoiner(" + ").setEmptyValue("0");
    struct.tagged().forEach(field -> count.add("(" + isSent(field) + " ? 1 : 0)"));
    source.line("out.unsignedVarint(" + count + ");");
    for (Field field : struct.tagged()) {
      source.when(
          isSent(field),
          () -> {
            source.line("WireWriter tag = out.beginTag();");
            write(field, "tag");
            source.line("out.endTag(" + field.tag() + ", tag);");
          });
    }
  }

  private String isSent(Field field) {
    return field.versions().condition(schema.versions()) + " && " + field.isSetCondition();
  }

  private void write(Field field, String out) {
    String value = "this." + field.name();
    if (!field.isNullable()) {
      writePresent(field, value, out);
      return;
    }
    String nullable = field.nullableVersions().condition(schema.versions());
    boolean isStruct = !field.isArray() && field.primitive() == null;
    boolean isString = !field.isArray() && field.primitive() == PrimitiveType.STRING;
    String writeNull = isStruct ? "int8(-1)" : isString ? "nullString()" : "count(-1)";
    source.block(
        "if (%s && %s == null)".formatted(nullable, value),
        () -> source.line(out + "." + writeNull + ";"));
    source.block(
        "else",
        () -> {
          if (isStruct) {
            source.when(nullable, () -> source.line(out + ".int8(1);"));
          }
          writePresent(field, value, out);
        });
  }

  private void writePresent(Field field, String value, String out) {
    if (field.isArray()) {
      source.line("%s.count(%s.size());".formatted(out, value));
      source.line("for (var each : %s) %s".formatted(value, writeElement(field, "each", out)));
    } else {
      source.line(writeElement(field, value, out));
    }
  }

  private static String writeElement(Field field, String value, String out) {
    PrimitiveType primitive = field.primitive();
    return primitive == null
        ? "%s.write(%s, version);".formatted(value, out)
        : "%s.%s(%s);".formatted(out, primitive.method(), value);
  }
}
