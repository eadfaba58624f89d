package dev.odradek.server.http;

import dev.odradek.server.json.Binder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One method and path of the JSON API. Its input gathers the path's variables and, for GET and
 * DELETE, the query, or else the body.
 *
 * @param route such as {@code GET /topics/{topic}}
 */
public record ApiOperation<I extends Record, O extends Record>(
    String route, String summary, Class<I> input, Class<O> output, Action<I, O> action) {
  /** The input of an operation that has none. */
  public record NoInput() {}

  /** It throws {@link HttpApiException} or {@link IllegalArgumentException}. */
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

  /** The path's variables, or null if it is another. */
  @Nullable Map<String, Object> match(List<String> segments) {
    String[] pattern = path().substring(1).split("/", -1);
    Map<String, Object> variables = new HashMap<>();
    for (int i = 0; i < pattern.length && pattern.length == segments.size(); i++) {
      if (pattern[i].startsWith("{")) {
        variables.put(pattern[i].substring(1, pattern[i].length() - 1), segments.get(i));
      } else if (!pattern[i].equals(segments.get(i))) {
        return null;
      }
    }
    return pattern.length == segments.size() ? variables : null;
  }

  O run(HttpPrincipal principal, Map<String, Object> fields) {
    return action.run(principal, Binder.STRICT.bind(fields, input));
  }
}
