package dev.odradek.server.console;

import static dev.odradek.protocol.ErrorCode.RESOURCE_NOT_FOUND;

import dev.odradek.server.console.metrics.PrometheusExporter;
import dev.odradek.server.http.ApiOperation;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpHandler;
import dev.odradek.server.http.HttpMount;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.http.JsonApi;
import dev.odradek.server.http.WebRequest;
import dev.odradek.server.http.WebResponse;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Mounts the JSON API, the Prometheus metrics and the console's pages on an HTTP listener. */
public final class ConsoleMounts {
  private final Supplier<ConsoleBackend> backend;
  private @Nullable PrometheusExporter exporter;

  private ConsoleMounts(Supplier<ConsoleBackend> backend) {
    this.backend = backend;
  }

  /**
   * Returns the mounts. Test controls are served even while every broker is down, because they are
   * how a test restarts one.
   */
  public static List<HttpMount> of(
      Supplier<ConsoleBackend> backend, List<ApiOperation<?, ?>> testControls) {
    var api =
        new JsonApi(
            Stream.concat(ConsoleOperations.on(backend).stream(), testControls.stream()).toList());
    HttpHandler controlsAreOff =
        (request, url, principal) -> {
          throw new HttpApiException(
              RESOURCE_NOT_FOUND, "Test controls are off. Start bin/odradek with --test-controls.");
        };
    return List.of(
        testControls.isEmpty()
            ? new HttpMount(JsonApi.ROOT + "/test/", true, controlsAreOff)
            : new HttpMount(JsonApi.ROOT + "/test/", false, api),
        new HttpMount(JsonApi.ROOT + "/", true, api),
        new HttpMount("", true, new ConsoleMounts(backend)::pageOrMetrics));
  }

  private WebResponse pageOrMetrics(
      WebRequest request, QueryStringDecoder url, HttpPrincipal principal) {
    if (!request.isReadOnly()) {
      return WebResponse.error(405, "METHOD_NOT_ALLOWED", "This can only be read. Use GET.")
          .withHeader("Allow", "GET, HEAD");
    }
    return url.rawPath().equals("/metrics")
        ? WebResponse.of(
            PrometheusExporter.CONTENT_TYPE,
            exporter().scrape(backend.get().brokerMetrics(principal)))
        : ConsoleFiles.at(url.rawPath());
  }

  /** The Prometheus library is loaded at the first scrape. */
  private synchronized PrometheusExporter exporter() {
    exporter = exporter == null ? new PrometheusExporter() : exporter;
    return exporter;
  }
}
