package dev.odradek.codegen;

import java.util.function.UnaryOperator;

/** Writes a struct's {@code outline} method. */
record OutlineMethod(Source source) {
  void write(Struct struct) {
    source.block(
        "public void outline(Outline to)",
        () -> {
          for (Role role : Role.values()) {
            struct.fields().stream()
                .filter(field -> field.role() == role)
                .forEach(field -> visit(field, value -> "to." + role.method + "(" + value + ");"));
          }
          struct.outlined().forEach(field -> visit(field, value -> value + ".outline(to);"));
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
