package dev.odradek.codegen;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads schemas from Kafka's jars on the class path, and restores the fields that Kafka 4 removed
 * from them.
 */
final class SchemaLoader {
  private static final JSON PARSER =
      JSON.builder(JsonFactory.builder().enable(JsonReadFeature.ALLOW_JAVA_COMMENTS).build())
          .build();

  private final Map<String, Object> droppedFields;

  SchemaLoader(Path droppedFields) throws IOException {
    this.droppedFields = readJson(droppedFields);
  }

  /** Reads a JSON object, which may have comments. */
  static Map<String, Object> readJson(Path file) throws IOException {
    return PARSER.mapFrom(file.toFile());
  }

  Schema load(String name) throws IOException {
    String resource = "/common/message/" + name + ".json";
    Map<String, Object> json =
        PARSER.mapFrom(requireNonNull(SchemaLoader.class.getResource(resource), resource));
    int highest = Versions.parse(json.get("validVersions")).highest();
    boolean unstable = Boolean.TRUE.equals(json.get("latestVersionUnstable"));
    boolean isApi = name.endsWith("Request") || name.endsWith("Response");
    return new Schema(
        struct(name, json, json),
        isApi ? (Integer) json.get("apiKey") : null,
        new Versions(0, unstable ? highest - 1 : highest),
        Versions.parse(json.get("flexibleVersions")));
  }

  private Struct struct(String name, Map<?, ?> definition, Map<?, ?> message) {
    List<Map<?, ?>> fields = new ArrayList<>(objects(definition.get("fields")));
    for (Map<?, ?> dropped : objects(droppedFields.get(name))) {
      List<String> names = fields.stream().map(field -> text(field, "name")).toList();
      fields.add(names.indexOf(text(dropped, "after")) + 1, dropped);
    }
    return new Struct(name, fields.stream().map(field -> field(field, message)).toList());
  }

  private Field field(Map<?, ?> json, Map<?, ?> message) {
    String name = text(json, "name");
    String type = text(json, "type").replace("[]", "");
    PrimitiveType primitive = null;
    Struct struct = null;
    if (Character.isUpperCase(type.charAt(0))) {
      struct =
          struct(type, json.containsKey("fields") ? json : commonStruct(type, message), message);
    } else if (name.endsWith("ErrorCode")) {
      primitive = PrimitiveType.ERROR;
    } else {
      primitive = PrimitiveType.valueOf(type.toUpperCase(Locale.ROOT));
    }
    return new Field(
        Character.toLowerCase(name.charAt(0)) + name.substring(1),
        text(json, "type").startsWith("[]"),
        primitive,
        struct,
        Versions.parse(json.get(json.containsKey("versions") ? "versions" : "taggedVersions")),
        Versions.parse(json.get("nullableVersions")),
        json.containsKey("tag") ? Integer.valueOf(text(json, "tag")) : null,
        json.containsKey("default") ? String.valueOf(json.get("default")) : null,
        FieldRole.of(name, json.get("entityType"), primitive));
  }

  private static Map<?, ?> commonStruct(String type, Map<?, ?> message) {
    return objects(message.get("commonStructs")).stream()
        .filter(struct -> text(struct, "name").equals(type))
        .findFirst()
        .orElseThrow();
  }

  private static List<Map<?, ?>> objects(@Nullable Object array) {
    return array instanceof List<?> list
        ? list.stream().<Map<?, ?>>map(Map.class::cast).toList()
        : List.of();
  }

  private static String text(Map<?, ?> object, String key) {
    return requireNonNull(object.get(key), key).toString();
  }
}
