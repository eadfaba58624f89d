package dev.odradek.server.request;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.SaslAuthenticateRequest;
import dev.odradek.protocol.wire.MalformedException;
import dev.odradek.protocol.wire.WireReader;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Decodes requests and finds the route of each. The ApiVersions response is derived from the same
 * table, so the broker advertises only what it serves.
 */
public final class DispatchTable {
  private final Map<ApiKey, Route<?>> routes = new EnumMap<>(ApiKey.class);
  private final ApiVersionsHandler apiVersionsHandler;
  private final KafkaRelease release;

  public DispatchTable(
      Supplier<ClusterSnapshot> cluster,
      int brokerId,
      List<Route<?>> served,
      ApiOverrides apiOverrides) {
    release = apiOverrides.release();
    apiVersionsHandler = new ApiVersionsHandler(cluster, brokerId, routes.keySet(), release);
    Stream.concat(served.stream(), Stream.of(new Route<>(ApiKey.API_VERSIONS, apiVersionsHandler)))
        .forEach(route -> routes.put(route.key(), apiOverrides.routeWrapper().apply(route)));
  }

  /** Returns an API's route, for a request that originates inside the broker. */
  public Route<?> routeOf(ApiKey key) {
    return requireNonNull(routes.get(key));
  }

  /**
   * Wraps a raw SASL message, as sent after SaslHandshake v0, in a SaslAuthenticate request. It
   * borrows the frame.
   */
  public Request decodeRawSasl(ByteBuf frame) {
    return new Request(
        requireNonNull(routes.get(ApiKey.SASL_AUTHENTICATE)),
        Request.RAW_SASL_VERSION,
        0,
        "",
        new SaslAuthenticateRequest().authBytes(ByteBufUtil.getBytes(frame)));
  }

  /**
   * Decodes a request's header and body. It borrows the frame, which has no size prefix.
   *
   * @throws MalformedException if the request is malformed, or its API or version is not served
   */
  public Request decode(ByteBuf frame) {
    var in = new WireReader(frame);
    short keyId = in.int16();
    short version = in.int16();
    int correlationId = in.int32();
    ApiKey key = ApiKey.of(keyId);
    Route<?> route = key == null ? null : routes.get(key);
    if (route == null) {
      throw new MalformedException("API " + keyId + " is not served here");
    }
    if (!route.serves(version)) {
      return rejectVersion(route.key(), version, correlationId);
    }
    String clientId = requireNonNullElse(in.stringOrNull(), "");
    if (version > release.highestVersion(route.key())
        && !clientId.equals(InterBrokerClient.CLIENT_ID)) {
      return rejectVersion(route.key(), version, correlationId);
    }
    in.flexible(route.key().isFlexible(version));
    for (int tags = in.tagCount(); tags > 0; tags--) {
      in.unsignedVarint();
      in.endTag(in.beginTag());
    }
    return new Request(
        route, version, correlationId, clientId, route.key().readRequest(in, version));
  }

  private Request rejectVersion(ApiKey key, int version, int correlationId) {
    if (key != ApiKey.API_VERSIONS || release.highestVersion(key) < 0) {
      throw new MalformedException(key.title() + " v" + version + " is not served here");
    }
    var errorRoute =
        new Route<>(
            key,
            (context, request) -> completedFuture(apiVersionsHandler.unsupportedVersionResponse()));
    return new Request(errorRoute, 0, correlationId, "", new ApiVersionsRequest());
  }
}
