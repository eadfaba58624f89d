package dev.odradek.server.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.odradek.server.json.OpenApiSchemas;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Generates the OpenAPI 3.1 description of the JSON API from its operations. */
final class OpenApiGenerator {
  private final OpenApiSchemas schemas = new OpenApiSchemas();

  private OpenApiGenerator() {}

  static Map<String, Object> generate(List<ApiOperation<?, ?>> operations) {
    var generator = new OpenApiGenerator();
    Map<String, Map<String, Object>> paths = new LinkedHashMap<>();
    for (ApiOperation<?, ?> each : operations) {
      paths
          .computeIfAbsent(each.path(), path -> new LinkedHashMap<>())
          .put(each.method().toLowerCase(Locale.ROOT), generator.describe(each));
    }
    return new TreeMap<>(
        Map.of(
            "openapi", "3.1.0",
            "info",
                Map.of(
                    "title",
                    "Odradek",
                    "version",
                    "1",
                    "description",
                    "Later releases may add operations, and fields to answers."),
            "servers", List.of(Map.of("url", JsonApi.ROOT)),
            "security",
                List.of(Map.of(), Map.of("password", List.of()), Map.of("token", List.of())),
            "paths", paths,
            "components",
                Map.of(
                    "schemas", generator.schemas.named(),
                    "securitySchemes",
                        Map.of(
                            "password",
                            Map.of("type", "http", "scheme", "basic"),
                            "token",
                            Map.of("type", "http", "scheme", "bearer")))));
  }

  private Map<String, Object> describe(ApiOperation<?, ?> operation) {
    List<Object> parameters = new ArrayList<>();
    ObjectNode body = schemas.ofInput(operation.input());
    ObjectNode properties = body.withObjectProperty("properties");
    ArrayNode required = body.withArrayProperty("required");
    // The fields that come in the URL move from the body's schema to the parameters.
    for (String name : properties.propertyStream().map(Map.Entry::getKey).toList()) {
      boolean isInPath = operation.path().contains("{" + name + "}");
      if (isInPath || !operation.hasBody()) {
        Predicate<JsonNode> isThisField = each -> each.asText().equals(name);
        parameters.add(
            Map.of(
                "name",
                name,
                "in",
                isInPath ? "path" : "query",
                "required",
                required.valueStream().anyMatch(isThisField),
                "schema",
                properties.remove(name)));
        required.removeIf(isThisField);
      }
    }
    Map<String, Object> description = new LinkedHashMap<>();
    description.put("summary", operation.summary());
    description.put("parameters", parameters);
    if (!properties.isEmpty()) {
      description.put(
          "requestBody",
          Map.of(
              "required",
              true,
              "content",
              operation.form() == ApiOperation.Form.LINES_IN ? oneOrMany(body) : asJson(body)));
    }
    description.put(
        "responses",
        Map.of(
            "200",
            operation.form() == ApiOperation.Form.LINES_OUT
                ? Map.of(
                    "description",
                    "One JSON object on each line.",
                    "content",
                    Map.of(WebResponse.JSON_LINES, Map.of()))
                : response("It is done.", operation.output()),
            "default",
            response("It has failed.", WebResponse.ErrorBody.class)));
    return description;
  }

  private Map<String, Object> response(String description, Class<?> record) {
    return Map.of("description", description, "content", asJson(schemas.ofOutput(record)));
  }

  private static Map<String, Object> oneOrMany(JsonNode schema) {
    Object oneOrArray = Map.of("anyOf", List.of(schema, Map.of("type", "array", "items", schema)));
    return new TreeMap<>(
        Map.of(
            "application/json",
            Map.of("schema", oneOrArray),
            WebResponse.JSON_LINES,
            Map.of("schema", schema)));
  }

  private static Map<String, Object> asJson(JsonNode schema) {
    return Map.of("application/json", Map.of("schema", schema));
  }
}
