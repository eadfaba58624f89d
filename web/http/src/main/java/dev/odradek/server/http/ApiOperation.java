package dev.odradek.server.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.odradek.server.json.JsonBinder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One method and path of the JSON API. Its input record is filled from the path's variables,
 * together with the query string for GET and DELETE, or with the JSON body for other methods.
 *
 * @param route the method and the path, such as {@code GET /topics/{topic}}
 */
public record ApiOperation<I extends Record, O extends Record>(
    String route, String summary, Class<I> input, Class<O> output, Form form, Responder responder) {
  /** Which of an operation's two bodies, if any, is a series of its records. */
  enum Form {
    OBJECTS,
    LINES_IN,
    LINES_OUT
  }

  /** Serves a request. Under {@link Form#LINES_IN}, the fields are only the path's. */
  interface Responder {
    WebResponse respond(HttpPrincipal principal, ObjectNode fields, byte[] body);
  }

  /** Carries out an operation whose body is one input record, an array of them, or JSON Lines. */
  public interface LinesAction<P, O> {
    O run(HttpPrincipal principal, P path, byte[] body);
  }

  public ApiOperation(
      String route, String summary, Class<I> input, Class<O> output, Action<I, O> action) {
    this(
        route,
        summary,
        input,
        output,
        Form.OBJECTS,
        (principal, fields, body) ->
            WebResponse.json(200, action.run(principal, JsonBinder.bindStrictly(fields, input))));
  }

  /**
   * Returns an operation that parses its body by itself. Its path's variables fill {@code path}.
   */
  public static <P extends Record, I extends Record, O extends Record>
      ApiOperation<I, O> takingLines(
          String route,
          String summary,
          Class<P> path,
          Class<I> input,
          Class<O> output,
          LinesAction<P, O> action) {
    return new ApiOperation<>(
        route,
        summary,
        input,
        output,
        Form.LINES_IN,
        (principal, fields, body) ->
            WebResponse.json(
                200, action.run(principal, JsonBinder.bindStrictly(fields, path), body)));
  }

  /** Returns an operation whose response is JSON Lines of any length. */
  public static <I extends Record> ApiOperation<I, NoInput> givingLines(
      String route, String summary, Class<I> input, Action<I, BodyParts> action) {
    return new ApiOperation<>(
        route,
        summary,
        input,
        NoInput.class,
        Form.LINES_OUT,
        (principal, fields, body) ->
            WebResponse.jsonLines(action.run(principal, JsonBinder.bindStrictly(fields, input))));
  }

  /** The input of an operation that takes no fields. */
  public record NoInput() {}

  /**
   * Carries out an operation. It rejects a request by throwing {@link HttpApiException} or {@link
   * IllegalArgumentException}.
   */
  public interface Action<I, O> {
    O run(HttpPrincipal principal, I input);
  }

  String method() {
    return route.substring(0, route.indexOf(' '));
  }

  String path() {
    return route.substring(route.indexOf(' ') + 1);
  }

  boolean hasBody() {
    return !method().equals("GET") && !method().equals("DELETE");
  }

  /**
   * Returns the values of the path's variables, or null if the segments do not match this
   * operation's path.
   */
  @Nullable Map<String, String> match(List<String> segments) {
    String[] pattern = path().substring(1).split("/", -1);
    Map<String, String> variables = new HashMap<>();
    for (int i = 0; i < pattern.length && pattern.length == segments.size(); i++) {
      if (pattern[i].startsWith("{")) {
        variables.put(pattern[i].substring(1, pattern[i].length() - 1), segments.get(i));
      } else if (!pattern[i].equals(segments.get(i))) {
        return null;
      }
    }
    return pattern.length == segments.size() ? variables : null;
  }
}
