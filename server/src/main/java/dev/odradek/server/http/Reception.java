package dev.odradek.server.http;

import static dev.odradek.protocol.ErrorCode.BROKER_NOT_AVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.server.desk.Problem;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds what a request asks for, and turns whatever goes wrong into an answer. */
final class Reception {
  private static final Logger LOG = LoggerFactory.getLogger(Reception.class);

  private record Health(boolean isServing, @Nullable String reason) {}

  private final Venue venue;
  private final Bouncer bouncer;
  private final List<HttpMount> mounts;

  Reception(Venue venue, Bouncer bouncer) {
    this.venue = venue;
    this.bouncer = bouncer;
    mounts = venue.mounts();
  }

  Answer answer(Asking asking) {
    try {
      bouncer.requireOwnHost(asking);
      if (asking.isForHealth()) {
        String absence = venue.absence();
        return Answer.json(absence == null ? 200 : 503, new Health(absence == null, absence));
      }
      bouncer.requireTls(asking);
      bouncer.requireOwnSite(asking);
      return route(asking, new QueryStringDecoder(asking.uri(), UTF_8, true, 64, true));
    } catch (Answer.Early e) {
      return e.answer;
    } catch (Problem e) {
      return Answer.failure(statusOf(e.error()), e.error().name(), requireNonNull(e.getMessage()));
    } catch (IllegalArgumentException e) {
      return Answer.failure(400, "INVALID_REQUEST", String.valueOf(e.getMessage()));
    } catch (RejectedExecutionException e) {
      return Answer.failure(503, "BROKER_NOT_AVAILABLE", "The broker is stopping.");
    }
  }

  private Answer route(Asking asking, QueryStringDecoder url) {
    HttpMount mount =
        mounts.stream()
            .filter(each -> url.rawPath().startsWith(each.pathPrefix()))
            .findFirst()
            .orElseThrow();
    if (mount.needsBroker()) {
      requireServing();
    }
    return mount.handler().handle(asking, url, bouncer.identify(asking));
  }

  private void requireServing() {
    String absence = venue.absence();
    if (absence != null) {
      throw new Problem(BROKER_NOT_AVAILABLE, "The broker does not serve. " + absence);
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

  static Answer fault(Throwable failure) {
    LOG.error("An HTTP request met a fault in the broker", failure);
    return Answer.failure(
        500, "UNKNOWN_SERVER_ERROR", "The broker met a fault. Its log has the details.");
  }
}
