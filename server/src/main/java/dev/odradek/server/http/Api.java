package dev.odradek.server.http;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.RESOURCE_NOT_FOUND;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.odradek.server.desk.Guest;
import dev.odradek.server.desk.Problem;
import dev.odradek.server.json.Documents;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Brings a request below {@link #ROOT} to its operation. */
public record Api(List<WebOperation<?, ?>> all) implements HttpHandler {
  public static final String ROOT = "/api/v1";

  @Override
  public Answer handle(Asking asking, QueryStringDecoder url, Guest guest) {
    String path = url.rawPath().substring(ROOT.length());

    if (path.equals("/openapi.json") && asking.onlyReads()) {
      return Answer.json(200, OpenApi.describing(all));
    }
    // In a path, a plus is a plus.
    List<String> steps =
        Stream.of(path.substring(1).split("/", -1))
            .map(step -> QueryStringDecoder.decodeComponent(step.replace("+", "%2B")))
            .toList();
    List<WebOperation<?, ?>> here = all.stream().filter(each -> each.match(steps) != null).toList();
    for (WebOperation<?, ?> operation : here) {
      if (operation.method().equals(asking.onlyReads() ? "GET" : asking.method())) {
        Map<String, Object> fields = fieldsOf(asking, url, operation);
        requireNonNull(operation.match(steps))
            .forEach(
                (name, value) -> {
                  if (fields.put(name, value) != null) {
                    throw Problem.invalid(
                        "The path gives " + name + " already. Leave it out elsewhere.");
                  }
                });
        return Answer.json(200, operation.run(guest, fields));
      }
    }
    if (here.isEmpty()) {
      throw new Problem(
          RESOURCE_NOT_FOUND,
          "The API has no %s. %s/openapi.json lists what it has.".formatted(quote(path), ROOT));
    }
    String methods = here.stream().map(WebOperation::method).collect(joining(", "));
    return Answer.failure(405, "METHOD_NOT_ALLOWED", "This path takes " + methods + ".")
        .with("Allow", methods);
  }

  private static Map<String, Object> fieldsOf(
      Asking asking, QueryStringDecoder url, WebOperation<?, ?> operation) {
    if (operation.hasBody() ? !url.parameters().isEmpty() : asking.body().length > 0) {
      throw Problem.invalid(
          operation.method()
              + " takes its fields in "
              + (operation.hasBody() ? "a JSON body." : "the URL."));
    }
    Map<String, Object> fields =
        new HashMap<>(asking.body().length == 0 ? Map.of() : Documents.parse(asking.body()));
    url.parameters()
        .forEach((name, values) -> fields.put(name, values.size() == 1 ? values.get(0) : values));
    return fields;
  }
}
