package dev.odradek.server.request;

import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.REBOOTSTRAP_REQUIRED;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_VERSION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ApiVersionsResponse;
import dev.odradek.protocol.message.ApiVersionsResponse.ApiVersion;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * ApiVersions, v0-5. v3 adds the client's software name and the broker's features; v5 adds the
 * cluster and the broker that the client intends to reach.
 */
record ApiVersionsHandler(
    Supplier<ClusterSnapshot> cluster,
    int brokerId,
    Collection<ApiKey> served,
    KafkaRelease release)
    implements ApiHandler<ApiVersionsRequest> {
  /** Letters and digits, with dots and hyphens only between them (KIP-511). */
  private static final Pattern SOFTWARE_LABEL =
      Pattern.compile("(?![.-])[\\p{Alnum}.-]++(?<![.-])");

  @Override
  public CompletableFuture<ApiVersionsResponse> handle(
      RequestContext context, ApiVersionsRequest request) {
    boolean isSoftwareValid =
        context.version() < 3
            || (SOFTWARE_LABEL.matcher(request.clientSoftwareName()).matches()
                && SOFTWARE_LABEL.matcher(request.clientSoftwareVersion()).matches());
    ErrorCode error = isSoftwareValid ? checkIntendedBroker(request) : INVALID_REQUEST;
    var response = new ApiVersionsResponse().errorCode(error);
    if (error != NONE) {
      return completedFuture(response);
    }
    response.apiKeys(
        served.stream().map(this::versionRange).filter(each -> each.maxVersion() >= 0).toList());
    return completedFuture(
        release.supportsFeatures()
            ? Feature.addAll(response, context.version(), cluster.get().features())
            : response);
  }

  private ErrorCode checkIntendedBroker(ApiVersionsRequest request) {
    String intendedClusterId = request.clusterId();
    if ((intendedClusterId == null) != (request.nodeId() == -1)) {
      return INVALID_REQUEST;
    }
    return intendedClusterId == null
            || (intendedClusterId.equals(cluster.get().clusterId()) && request.nodeId() == brokerId)
        ? NONE
        : REBOOTSTRAP_REQUIRED;
  }

  /**
   * Returns the response to an ApiVersions request that is newer than the broker's, which tells the
   * client the versions in which to retry (KIP-511).
   */
  ApiVersionsResponse unsupportedVersionResponse() {
    return new ApiVersionsResponse()
        .errorCode(UNSUPPORTED_VERSION)
        .apiKeys(List.of(versionRange(ApiKey.API_VERSIONS)));
  }

  private ApiVersion versionRange(ApiKey key) {
    return new ApiVersion()
        .apiKey(key.id())
        .minVersion(Route.lowestVersion(key))
        .maxVersion(release.highestVersion(key));
  }
}
