package dev.odradek.codegen;

/** Generates a struct's {@code read} method. */
record ReadMethod(JavaSource source, Schema schema) {
  void write(Struct struct) {
    source.block(
        "public static %s read(WireReader in, int version)".formatted(struct.name()),
        () -> {
          if (struct.equals(schema.body())) {
            source.line(
                "in.flexible(%s);".formatted(schema.flexible().condition(schema.versions())));
          }
          source.line("var result = new %s();".formatted(struct.name()));
          for (Field field : struct.untagged()) {
            source.when(field.versions().condition(schema.versions()), () -> read(field));
          }
          readTags(struct);
          source.line("return result;");
        });
  }

  private void readTags(Struct struct) {
    source.block(
        "for (int tags = in.tagCount(); tags > 0; tags--)",
        () -> {
          source.line("int tag = in.unsignedVarint();");
          source.line("int end = in.beginTag();");
          for (Field field : struct.tagged()) {
            String known = field.versions().condition(schema.versions());
            source.when("tag == " + field.tag() + " && " + known, () -> read(field));
          }
          source.line("in.endTag(end);");
        });
  }

  private void read(Field field) {
    String target = "result." + field.name();
    String nullable = field.nullableVersions().condition(schema.versions());
    PrimitiveType primitive = field.primitive();
    String element =
        primitive == null
            ? field.elementType() + ".read(in, version)"
            : "in." + primitive.method() + "()";
    if (field.isArray()) {
      String count = field.name() + "Count";
      source.line("int %s = in.count(%s);".formatted(count, nullable));
      source.line("%s = %s < 0 ? null : new ArrayList<>();".formatted(target, count));
      source.line("while (%s-- > 0) %s.add(%s);".formatted(count, target, element));
    } else if (!field.isNullable()) {
      source.line("%s = %s;".formatted(target, element));
    } else if (primitive == null) {
      source.line("%s = %s && in.int8() < 0 ? null : %s;".formatted(target, nullable, element));
    } else {
      source.line(
          "%s = %s ? in.%sOrNull() : %s;".formatted(target, nullable, primitive.method(), element));
    }
  }
}
