package dev.odradek.server.http;

import static dev.odradek.protocol.ErrorCode.BROKER_NOT_AVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.protocol.ErrorCode;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a request through the security checks to the handler that is mounted at its path, and turns
 * exceptions into error responses. It serves {@code /health} itself, without TLS or authentication.
 */
final class HttpRouter {
  private static final Logger LOG = LoggerFactory.getLogger(HttpRouter.class);

  private record Health(boolean isServing, @Nullable String reason) {}

  private final HttpBackend backend;
  private final HttpAuthFilter authFilter;
  private final List<HttpMount> mounts;

  HttpRouter(HttpBackend backend, HttpAuthFilter authFilter) {
    this.backend = backend;
    this.authFilter = authFilter;
    mounts = backend.mounts();
  }

  WebResponse handle(WebRequest request) {
    try {
      authFilter.requireAllowedHost(request);
      if (request.isHealthCheck()) {
        String unavailableReason = backend.unavailableReason();
        return WebResponse.json(
            unavailableReason == null ? 200 : 503,
            new Health(unavailableReason == null, unavailableReason));
      }
      authFilter.requireTls(request);
      authFilter.requireSameOrigin(request);
      return route(request, new QueryStringDecoder(request.uri(), UTF_8, true, 64, true));
    } catch (WebResponse.WebResponseException e) {
      return e.response;
    } catch (HttpApiException e) {
      return WebResponse.error(
          statusOf(e.error()), e.error().name(), requireNonNull(e.getMessage()));
    } catch (IllegalArgumentException e) {
      return WebResponse.error(400, "INVALID_REQUEST", String.valueOf(e.getMessage()));
    } catch (RejectedExecutionException e) {
      return WebResponse.error(503, "BROKER_NOT_AVAILABLE", "The broker is stopping.");
    }
  }

  private WebResponse route(WebRequest request, QueryStringDecoder url) {
    HttpMount mount =
        mounts.stream()
            .filter(each -> url.rawPath().startsWith(each.pathPrefix()))
            .findFirst()
            .orElseThrow();
    if (mount.needsBroker()) {
      requireServing();
    }
    return mount.handler().handle(request, url, authFilter.authenticate(request));
  }

  private void requireServing() {
    String unavailableReason = backend.unavailableReason();
    if (unavailableReason != null) {
      throw new HttpApiException(
          BROKER_NOT_AVAILABLE, "The broker does not serve. " + unavailableReason);
    }
  }

  private static int statusOf(ErrorCode error) {
    return switch (error) {
      case TOPIC_AUTHORIZATION_FAILED,
          GROUP_AUTHORIZATION_FAILED,
          CLUSTER_AUTHORIZATION_FAILED,
          TOPIC_DELETION_DISABLED ->
          403;
      case UNKNOWN_TOPIC_OR_PARTITION,
          GROUP_ID_NOT_FOUND,
          RESOURCE_NOT_FOUND,
          OFFSET_OUT_OF_RANGE ->
          404;
      case TOPIC_ALREADY_EXISTS, NON_EMPTY_GROUP, OPERATION_NOT_ATTEMPTED -> 409;
      case MESSAGE_TOO_LARGE, RECORD_LIST_TOO_LARGE -> 413;
      case REQUEST_TIMED_OUT -> 504;
      case POLICY_VIOLATION, CORRUPT_MESSAGE -> 400;
      default -> error.name().startsWith("INVALID_") ? 400 : 503;
    };
  }

  static WebResponse internalError(Throwable failure) {
    LOG.error("An HTTP request met a fault in the broker", failure);
    return WebResponse.error(
        500, "UNKNOWN_SERVER_ERROR", "The broker met a fault. Its log has the details.");
  }
}
