package dev.odradek.server.console;

import static dev.odradek.platform.Sanitizer.quote;

import dev.odradek.server.http.WebResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the console's HTML, JavaScript, CSS and icon from the jar. */
final class ConsoleFiles {
  private static final Pattern PATH =
      Pattern.compile("(?:/lib|/pages)?/[\\w-]+(?:\\.\\w+)?\\.(html|js|css|svg)");
  private static final Map<String, String> CONTENT_TYPES =
      Map.of(
          "html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

  private ConsoleFiles() {}

  static WebResponse at(String path) {
    Matcher file = PATH.matcher(path.equals("/") ? "/index.html" : path);
    try (InputStream in =
        file.matches()
            ? ConsoleFiles.class.getResourceAsStream("/dev/odradek/server/console" + file.group())
            : null) {
      return in == null
          ? WebResponse.error(
              404,
              "RESOURCE_NOT_FOUND",
              "There is nothing at "
                  + quote(path)
                  + ". Try /, /health, /metrics or /api/v1/openapi.json.")
          : WebResponse.of(CONTENT_TYPES.get(file.group(1)) + "; charset=utf-8", in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
