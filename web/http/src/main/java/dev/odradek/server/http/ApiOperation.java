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
    String route, String summary, Class<I> input, Class<O> output, Action<I, O> action) {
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

  O run(HttpPrincipal principal, ObjectNode fields) {
    return action.run(principal, JsonBinder.bindStrictly(fields, input));
  }
}
