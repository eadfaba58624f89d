package dev.odradek.server.http;

import static dev.odradek.protocol.ErrorCode.RESOURCE_NOT_FOUND;

import dev.odradek.server.desk.Desk;
import dev.odradek.server.desk.Guest;
import dev.odradek.server.desk.Problem;
import dev.odradek.server.metrics.Exposition;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Mounts the JSON API, the Prometheus metrics and the console's pages on an HTTP listener. */
public final class ConsoleMounts {
  private final Supplier<Desk> desk;
  private @Nullable Exposition metrics;

  private ConsoleMounts(Supplier<Desk> desk) {
    this.desk = desk;
  }

  /** Test controls are also served while no broker does, as they are what starts one again. */
  public static List<HttpMount> of(Supplier<Desk> desk, List<WebOperation<?, ?>> testControls) {
    var api = new Api(Stream.concat(Operations.on(desk).stream(), testControls.stream()).toList());
    HttpHandler controlsAreOff =
        (asking, url, guest) -> {
          throw new Problem(
              RESOURCE_NOT_FOUND, "Test controls are off. Start bin/odradek with --test-controls.");
        };
    return List.of(
        testControls.isEmpty()
            ? new HttpMount(Api.ROOT + "/test/", true, controlsAreOff)
            : new HttpMount(Api.ROOT + "/test/", false, api),
        new HttpMount(Api.ROOT + "/", true, api),
        new HttpMount("", true, new ConsoleMounts(desk)::pageOrMetrics));
  }

  private Answer pageOrMetrics(Asking asking, QueryStringDecoder url, Guest guest) {
    if (!asking.onlyReads()) {
      return Answer.failure(405, "METHOD_NOT_ALLOWED", "This can only be read. Use GET.")
          .with("Allow", "GET, HEAD");
    }
    return url.rawPath().equals("/metrics")
        ? Answer.of(Exposition.CONTENT_TYPE, metrics().scrape(desk.get(), guest))
        : ConsoleFiles.at(url.rawPath());
  }

  /** The Prometheus library is loaded at the first scrape. */
  private synchronized Exposition metrics() {
    metrics = metrics == null ? new Exposition() : metrics;
    return metrics;
  }
}
