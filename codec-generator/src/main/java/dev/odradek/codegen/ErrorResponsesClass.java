package dev.odradek.codegen;

import java.util.List;
import java.util.Map;

/**
 * Generates {@code ErrorResponses}, which builds the response that fails a whole request, like
 * {@code getErrorResponse} in Kafka. It is a class apart from the messages, so that a broker that
 * injects no errors never loads this code.
 */
final class ErrorResponsesClass {
  private ErrorResponsesClass() {}

  /**
   * Returns the class's source.
   *
   * @param overrides the contents of {@code error-responses.json}
   */
  static JavaSource of(List<ApiSchemas> apis, Map<String, Object> overrides) {
    for (String name : overrides.keySet()) {
      if (apis.stream().noneMatch(api -> api.name().equals(name))) {
        throw new IllegalArgumentException(
            "error-responses.json names " + name + ", which is not in apis.txt.");
      }
    }
    var source = new JavaSource();
    source.line("@NullMarked");
    source.block(
        "public final class ErrorResponses",
        () -> {
          source.line("private ErrorResponses() {}");
          source.block(
              "public static Message of(ApiKey api, Message request, ErrorCode error)",
              () -> source.block("switch (api.id())", () -> writeCases(source, apis)));
          for (ApiSchemas api : apis) {
            new ErrorResponseMethod(
                    source, api, (Map<?, ?>) overrides.getOrDefault(api.name(), Map.of()))
                .write();
          }
          source.line(
              "private static <T> List<T> orEmpty(@Nullable List<T> list) { return list == null ? List.of() : list; }");
        });
    return source;
  }

  private static void writeCases(JavaSource source, List<ApiSchemas> apis) {
    for (ApiSchemas api : apis) {
      source.line(
          "case %d: return of((%sRequest) request, error);".formatted(api.key(), api.name()));
    }
    source.line("default: throw new AssertionError(api);");
  }
}
