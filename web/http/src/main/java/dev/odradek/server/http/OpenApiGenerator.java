package dev.odradek.server.http;

import dev.odradek.server.json.JsonField;
import dev.odradek.server.json.OpenApiSchemas;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Generates the OpenAPI 3.1 description of the JSON API from its operations. */
final class OpenApiGenerator {
  private final OpenApiSchemas schemas = new OpenApiSchemas();

  private OpenApiGenerator() {}

  static Map<String, Object> generate(List<ApiOperation<?, ?>> operations) {
    var writer = new OpenApiGenerator();
    Map<String, Map<String, Object>> paths = new LinkedHashMap<>();
    for (ApiOperation<?, ?> each : operations) {
      paths
          .computeIfAbsent(each.path(), path -> new LinkedHashMap<>())
          .put(each.method().toLowerCase(Locale.ROOT), writer.describe(each));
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
                    "schemas", writer.schemas.named(),
                    "securitySchemes",
                        Map.of(
                            "password",
                            Map.of("type", "http", "scheme", "basic"),
                            "token",
                            Map.of("type", "http", "scheme", "bearer")))));
  }

  private Map<String, Object> describe(ApiOperation<?, ?> operation) {
    List<Object> parameters = new ArrayList<>();
    List<JsonField> body = new ArrayList<>();
    for (JsonField part : JsonField.partsOf(operation.input())) {
      boolean isInPath = operation.path().contains("{" + part.name() + "}");
      if (isInPath || !operation.hasBody()) {
        parameters.add(
            Map.of(
                "name",
                part.name(),
                "in",
                isInPath ? "path" : "query",
                "required",
                part.hasToBeGiven(),
                "schema",
                schemas.of(part, true)));
      } else {
        body.add(part);
      }
    }
    Map<String, Object> description = new LinkedHashMap<>();
    description.put("summary", operation.summary());
    description.put("parameters", parameters);
    if (!body.isEmpty()) {
      description.put(
          "requestBody", Map.of("required", true, "content", asJson(schemas.objectOf(body, true))));
    }
    description.put(
        "responses",
        Map.of(
            "200",
            response("It is done.", operation.output()),
            "default",
            response("It has failed.", WebResponse.ErrorBody.class)));
    return description;
  }

  private Map<String, Object> response(String description, Class<?> record) {
    return Map.of(
        "description",
        description,
        "content",
        asJson(schemas.of(new JsonField("", record, false), false)));
  }

  private static Map<String, Object> asJson(Map<String, Object> schema) {
    return Map.of("application/json", Map.of("schema", schema));
  }
}
