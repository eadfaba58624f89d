package dev.odradek.codegen;

import static java.util.stream.Collectors.joining;

/** Generates one message's class, with its structs as nested classes. */
record MessageClass(JavaSource source, Schema schema) {
  static JavaSource of(Schema schema) {
    var source = new JavaSource();
    new MessageClass(source, schema).write();
    return source;
  }

  private void write() {
    Struct body = schema.body();
    source.line("@NullMarked");
    source.block(
        "public final class " + body.name() + " implements Message",
        () -> {
          source.line(
              "public static final short HIGHEST_VERSION = " + schema.versions().highest() + ";");
          writeMembers(body);
          if (body.fields().stream().anyMatch(field -> field.name().equals("throttleTimeMs"))) {
            source.line("@Override public void setThrottleTimeMs(int ms) { throttleTimeMs = ms; }");
          }
          body.nested()
              .forEach(
                  struct ->
                      source.block(
                          "public static final class " + struct.name(),
                          () -> writeMembers(struct)));
        });
  }

  private void writeMembers(Struct struct) {
    struct.fields().forEach(field -> writeProperty(struct, field));
    new ReadMethod(source, schema).write(struct);
    new WriteMethod(source, schema).write(struct);
    if (struct.equals(schema.body()) || struct.roles().findAny().isPresent()) {
      new AcceptMethod(source).write(struct);
    }
    String anySet = struct.fields().stream().map(Field::isSetCondition).collect(joining(" || "));
    if (!anySet.isEmpty()) {
      source.line("private boolean isSet() { return " + anySet + "; }");
    }
    if (struct.holdsRecords()) {
      source.block(
          "public void releaseRecords()",
          () -> struct.fields().stream().filter(Field::holdsRecords).forEach(this::writeRelease));
    }
  }

  private void writeProperty(Struct struct, Field field) {
    String type = field.javaType();
    String name = field.name();
    source.line("private %s %s = %s;".formatted(type, name, field.defaultValue()));
    source.line("public %s %s() { return %s; }".formatted(type, name, name));
    source.line(
        "public %s %s(%s value) { this.%s = value; return this; }"
            .formatted(struct.name(), name, type, name));
  }

  private void writeRelease(Field field) {
    source.line(
        field.isArray()
            ? "for (var each : " + field.name() + ") each.releaseRecords();"
            : "if (" + field.name() + " != null) " + field.name() + ".release();");
  }
}
