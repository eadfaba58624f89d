package dev.odradek.server.http;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.RESOURCE_NOT_FOUND;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.odradek.server.json.JsonCodec;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.stream.Stream;

/**
 * Serves the JSON API below {@link #ROOT}: finds the operation for a request's method and path,
 * gathers its input, and writes its result as JSON. It also serves the OpenAPI description of the
 * operations.
 */
public record JsonApi(List<ApiOperation<?, ?>> operations) implements HttpHandler {
  public static final String ROOT = "/api/v1";

  @Override
  public WebResponse handle(WebRequest request, QueryStringDecoder url, HttpPrincipal principal) {
    String path = url.rawPath().substring(ROOT.length());

    if (path.equals("/openapi.json") && request.isReadOnly()) {
      return WebResponse.json(200, OpenApiGenerator.generate(operations));
    }
    // Netty decodes a plus as a space, which is right only in a query string.
    List<String> segments =
        Stream.of(path.substring(1).split("/", -1))
            .map(segment -> QueryStringDecoder.decodeComponent(segment.replace("+", "%2B")))
            .toList();
    List<ApiOperation<?, ?>> matching =
        operations.stream().filter(each -> each.match(segments) != null).toList();
    for (ApiOperation<?, ?> operation : matching) {
      if (operation.method().equals(request.isReadOnly() ? "GET" : request.method())) {
        ObjectNode fields = fieldsOf(request, url, operation);
        requireNonNull(operation.match(segments))
            .forEach(
                (name, value) -> {
                  if (fields.hasNonNull(name)) {
                    throw HttpApiException.invalid(
                        "The path gives " + name + " already. Leave it out elsewhere.");
                  }
                  fields.put(name, value);
                });
        return operation.responder().respond(principal, fields, request.body());
      }
    }
    if (matching.isEmpty()) {
      throw new HttpApiException(
          RESOURCE_NOT_FOUND,
          "The API has no %s. %s/openapi.json lists what it has.".formatted(quote(path), ROOT));
    }
    String methods = matching.stream().map(ApiOperation::method).collect(joining(", "));
    return WebResponse.error(405, "METHOD_NOT_ALLOWED", "This path takes " + methods + ".")
        .withHeader("Allow", methods);
  }

  private static ObjectNode fieldsOf(
      WebRequest request, QueryStringDecoder url, ApiOperation<?, ?> operation) {
    if (operation.hasBody() ? !url.parameters().isEmpty() : request.body().length > 0) {
      throw HttpApiException.invalid(
          operation.method()
              + " takes its fields in "
              + (operation.hasBody() ? "a JSON body." : "the URL."));
    }
    ObjectNode fields =
        request.body().length == 0 || operation.form() == ApiOperation.Form.LINES_IN
            ? JsonNodeFactory.instance.objectNode()
            : JsonCodec.parse(request.body());
    url.parameters()
        .forEach(
            (name, values) -> {
              if (values.size() == 1) {
                fields.put(name, values.get(0));
              } else {
                values.forEach(fields.putArray(name)::add);
              }
            });
    return fields;
  }
}
