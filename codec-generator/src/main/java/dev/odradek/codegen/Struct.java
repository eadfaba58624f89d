package dev.odradek.codegen;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.Stream;

/** A message's body, or a group of fields inside it. */
record Struct(String name, List<Field> fields) {
  List<Field> untagged() {
    return fields.stream().filter(field -> field.tag() == null).toList();
  }

  List<Field> tagged() {
    return fields.stream()
        .filter(field -> field.tag() != null)
        .sorted(comparingInt(field -> requireNonNull(field.tag())))
        .toList();
  }

  boolean holdsRecords() {
    return fields.stream().anyMatch(Field::holdsRecords);
  }

  /**
   * Returns the arrays of structs that a visitor descends into. A fetch's forgotten topics are
   * skipped, because the request does not read them.
   */
  Stream<Field> visitedArrays() {
    return fields.stream()
        .filter(field -> field.isArray() && !field.name().equals("forgottenTopicsData"))
        .filter(field -> field.struct() != null && field.struct().roles().findAny().isPresent());
  }

  Stream<FieldRole> roles() {
    return Stream.concat(
        fields.stream().flatMap(field -> Stream.ofNullable(field.role())),
        visitedArrays().flatMap(field -> requireNonNull(field.struct()).roles()));
  }

  /** Returns the structs inside this one, at any depth. */
  Stream<Struct> nested() {
    return fields.stream()
        .flatMap(field -> Stream.ofNullable(field.struct()))
        .flatMap(struct -> Stream.concat(Stream.of(struct), struct.nested()))
        .distinct();
  }
}
