package dev.odradek.server.json;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Describes shapes in JSON Schema, and collects the records that they refer to. */
public final class OpenApiSchemas {
  private final Map<String, Object> named = new TreeMap<>();

  public Map<String, Object> named() {
    return named;
  }

  /** What a client sends may leave out more than what it is sent. */
  public Map<String, Object> objectOf(List<JsonField> parts, boolean isSentByClient) {
    Map<String, Object> properties = new LinkedHashMap<>();
    parts.forEach(part -> properties.put(part.name(), of(part, isSentByClient)));
    return new TreeMap<>(
        Map.of(
            "type",
            "object",
            "properties",
            properties,
            "required",
            parts.stream()
                .filter(part -> isSentByClient ? part.hasToBeGiven() : !part.isOptional())
                .map(JsonField::name)
                .toList(),
            "additionalProperties",
            false));
  }

  public Map<String, Object> of(JsonField shape, boolean isSentByClient) {
    Class<?> kind = shape.kind();
    if (kind == List.class) {
      return Map.of("type", "array", "items", of(shape.element(), isSentByClient));
    }
    if (kind == Map.class) {
      return Map.of("type", "object", "additionalProperties", of(shape.element(), isSentByClient));
    }
    if (kind.isRecord()) {
      String name =
          requireNonNull(kind.getAnnotation(SchemaName.class), kind + " needs a @SchemaName")
              .value();
      named.put(name, objectOf(JsonField.partsOf(kind), isSentByClient));
      return Map.of("$ref", "#/components/schemas/" + name);
    }
    if (kind.isEnum()) {
      return Map.of(
          "type",
          "string",
          "enum",
          Stream.of(kind.getEnumConstants()).map(JsonField::spelling).toList());
    }
    return kind == String.class || kind == boolean.class
        ? Map.of("type", kind == String.class ? "string" : "boolean")
        : Map.of(
            "type",
            "integer",
            "format",
            kind == int.class || kind == Integer.class ? "int32" : "int64");
  }
}
