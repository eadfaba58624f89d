package dev.odradek.codegen;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Generates the method that builds one API's error response from its request.
 *
 * <p>Some responses have one error code at the top. Others have one for each topic, partition or
 * group that the request named, and many have changed from one form to the other between versions.
 * The schemas show which, so the method is derived by walking down the response:
 *
 * <ul>
 *   <li>Every untagged error code gets the error.
 *   <li>An array that holds error codes is filled, unless an error code above it exists in all the
 *       array's versions. It gets one element for each element of the matching request array, which
 *       is the one of the same name, or else the only one in those versions.
 *   <li>An element copies what identifies it from the request's element: fields with the same
 *       {@link FieldRole}, and fields with the same name that declare no default. If the request's
 *       element is a plain value, it goes into the first field of its type.
 * </ul>
 *
 * <p>The method takes no version. A decoded request's arrays are empty in versions that lack them,
 * and fields that a version lacks are not written. {@code error-responses.json} overrides these
 * rules, and the build fails if they are ambiguous or an override is not used.
 */
final class ErrorResponseMethod {
  private static final String SKIP = "skip";

  /**
   * A part of the request, as the generated code sees it.
   *
   * @param expression the Java expression that yields it
   * @param struct null if it is a plain value
   * @param primitive null if it is a struct
   */
  private record Input(
      String expression, @Nullable Struct struct, @Nullable PrimitiveType primitive) {
    List<Field> fields() {
      return struct == null ? List.of() : struct.fields();
    }

    String get(Field field) {
      return expression + "." + field.name() + "()";
    }
  }

  private final JavaSource source;
  private final ApiSchemas api;
  private final Map<?, ?> overrides;
  private final Set<String> visitedPaths = new HashSet<>();
  private int variableCount;

  ErrorResponseMethod(JavaSource source, ApiSchemas api, Map<?, ?> overrides) {
    this.source = source;
    this.api = api;
    this.overrides = overrides;
  }

  void write() {
    Struct response = api.response().body();
    source.block(
        "private static %1$sResponse of(%1$sRequest request, ErrorCode error)"
            .formatted(api.name()),
        () -> {
          source.line("var response = new " + response.name() + "();");
          source.line("var seen = new HashSet<Object>();");
          fill("response", response, "", new Input("request", api.request().body(), null));
          source.line("return response;");
        });
    if (!visitedPaths.containsAll(overrides.keySet())) {
      throw failure("not all of " + overrides.keySet() + " are fields that it has");
    }
  }

  /** Sets the error codes and overridden values of one response struct, and fills its arrays. */
  private void fill(String variable, Struct struct, String pathPrefix, Input input) {
    List<Field> errors =
        struct.untagged().stream()
            .filter(field -> field.role() == FieldRole.ERROR)
            .filter(field -> !SKIP.equals(overrides.get(pathPrefix + field.name())))
            .toList();
    errors.forEach(field -> set(variable, field, "error"));
    for (Field field : struct.untagged()) {
      String path = pathPrefix + field.name();
      visitedPaths.add(path);
      Object override = overrides.get(path);
      if (override instanceof Integer value) {
        set(variable, field, value.toString());
      } else if (override instanceof List<?> requestPaths) {
        fillArray(variable, field, path, input, requestPaths);
      } else if (override == null && needsErrorsInside(field, errors)) {
        fillArray(variable, field, path, input, List.of(matchingArray(field, input).name()));
      } else if (override != null && !SKIP.equals(override)) {
        throw failure(path + " has the unknown override " + override);
      }
    }
  }

  private boolean needsErrorsInside(Field field, List<Field> errorsBeside) {
    Versions versions = field.versions().intersection(api.response().versions());
    return field.isArray()
        && field.struct() != null
        && field.struct().roles().anyMatch(role -> role == FieldRole.ERROR)
        && errorsBeside.stream()
            .noneMatch(error -> error.versions().intersection(versions).equals(versions));
  }

  private Field matchingArray(Field array, Input input) {
    List<Field> candidates =
        input.fields().stream()
            .filter(
                field ->
                    field.isArray() && !field.versions().intersection(array.versions()).isEmpty())
            .toList();
    return candidates.stream()
        .filter(field -> candidates.size() == 1 || field.name().equals(array.name()))
        .findFirst()
        .orElseThrow(() -> failure("no single request array matches " + array.name()));
  }

  private void fillArray(
      String variable, Field array, String path, Input input, List<?> requestPaths) {
    Struct struct = requireNonNull(array.struct());
    // Struct names repeat between messages, so they have to be qualified.
    String type = api.response().body().name() + "." + struct.name();
    String list = newVariable("list");
    source.line("var %s = new ArrayList<%s>();".formatted(list, type));
    set(variable, array, list);
    for (Object requestPath : requestPaths) {
      forEach(
          input,
          List.of(requestPath.toString().split("\\.", -1)),
          item -> {
            String element = newVariable("element");
            source.line("var %s = new %s();".formatted(element, type));
            source.line("%s.add(%s);".formatted(list, element));
            copyIdentity(element, struct, item);
            fill(element, struct, path + ".", item);
          });
    }
  }

  /**
   * Writes the loops that follow a path into the request, around what {@code body} writes. A step
   * that is not an array skips values that have been seen before.
   */
  private void forEach(Input input, List<String> path, Consumer<Input> body) {
    if (path.isEmpty()) {
      body.accept(input);
      return;
    }
    Field field =
        input.fields().stream()
            .filter(each -> each.name().equals(path.get(0)))
            .findFirst()
            .orElseThrow(() -> failure("the request has no field " + path.get(0) + " there"));
    var item =
        new Input(
            field.isArray() ? newVariable("item") : input.get(field),
            field.struct(),
            field.primitive());
    source.block(
        field.isArray()
            ? "for (var %s : orEmpty(%s))".formatted(item.expression(), input.get(field))
            : "if (seen.add(%s))".formatted(item.expression()),
        () -> forEach(item, path.subList(1, path.size()), body));
  }

  private void copyIdentity(String variable, Struct struct, Input item) {
    if (item.struct() == null) {
      Field key =
          struct.fields().stream()
              .filter(
                  field ->
                      field.primitive() == item.primitive() && field.role() != FieldRole.MESSAGE)
              .findFirst()
              .orElseThrow(() -> failure(struct.name() + " has no field for the request's value"));
      set(variable, key, item.expression());
      return;
    }
    for (Field field : struct.fields()) {
      item.fields().stream()
          .filter(requestField -> isSameIdentity(field, requestField))
          .findFirst()
          .ifPresent(requestField -> set(variable, field, copyOf(item, requestField, field)));
    }
  }

  /**
   * A request can have a null in versions whose response cannot, and the default then stands in.
   */
  private static String copyOf(Input item, Field requestField, Field responseField) {
    Versions nullable = requestField.nullableVersions();
    return nullable.isEmpty()
            || responseField.nullableVersions().intersection(nullable).equals(nullable)
        ? item.get(requestField)
        : "Objects.requireNonNullElse(%s, %s)"
            .formatted(item.get(requestField), responseField.defaultValue());
  }

  /**
   * A field with a declared default, such as a timestamp of -1, is a result even if the request has
   * one of its name.
   */
  private static boolean isSameIdentity(Field responseField, Field requestField) {
    if (responseField.isArray()
        || requestField.isArray()
        || responseField.primitive() == null
        || responseField.primitive() != requestField.primitive()) {
      return false;
    }
    return (responseField.role() != null && responseField.role() == requestField.role())
        || (responseField.name().equals(requestField.name())
            && responseField.declaredDefault() == null);
  }

  private void set(String variable, Field field, String value) {
    source.line("%s.%s(%s);".formatted(variable, field.name(), value));
  }

  private String newVariable(String prefix) {
    return prefix + ++variableCount;
  }

  private IllegalStateException failure(String reason) {
    return new IllegalStateException(
        "Cannot generate the error response of %s: %s. See error-responses.json."
            .formatted(api.name(), reason));
  }
}
