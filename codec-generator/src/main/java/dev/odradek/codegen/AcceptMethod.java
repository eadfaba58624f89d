package dev.odradek.codegen;

import java.util.function.UnaryOperator;

/**
 * Generates a struct's {@code accept} method, which shows a {@code MessageVisitor} the fields that
 * have a {@link FieldRole}.
 */
record AcceptMethod(JavaSource source) {
  void write(Struct struct) {
    source.block(
        "public void accept(MessageVisitor to)",
        () -> {
          for (FieldRole role : FieldRole.values()) {
            struct.fields().stream()
                .filter(field -> field.role() == role)
                .forEach(field -> visit(field, value -> "to." + role.method + "(" + value + ");"));
          }
          struct.visitedArrays().forEach(field -> visit(field, value -> value + ".accept(to);"));
        });
  }

  private void visit(Field field, UnaryOperator<String> statement) {
    String value = "this." + field.name();
    source.when(
        field.isNullable() ? value + " != null" : "true",
        () ->
            source.line(
                field.isArray()
                    ? "for (var each : " + value + ") " + statement.apply("each")
                    : statement.apply(value)));
  }
}
