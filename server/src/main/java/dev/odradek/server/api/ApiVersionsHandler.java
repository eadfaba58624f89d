package dev.odradek.server.api;

import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.REBOOTSTRAP_REQUIRED;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_VERSION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ApiVersionsResponse;
import dev.odradek.protocol.message.ApiVersionsResponse.ApiVersion;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * ApiVersions, v0-5. v3 names the client's software and lists features; v5 names the broker that it
 * means to reach.
 */
record ApiVersionsHandler(
    String clusterId, int brokerId, Collection<ApiKey> served, Release release)
    implements ApiHandler<ApiVersionsRequest> {
  @Override
  public CompletableFuture<ApiVersionsResponse> handle(Caller caller, ApiVersionsRequest request) {
    ErrorCode error = check(request);
    var response = new ApiVersionsResponse().errorCode(error);
    if (error != NONE) {
      return completedFuture(response);
    }
    response.apiKeys(
        served.stream().map(this::range).filter(each -> each.maxVersion() >= 0).toList());
    return completedFuture(
        release.hasOurFeatures() ? Feature.addAll(response, caller.version()) : response);
  }

  private ErrorCode check(ApiVersionsRequest request) {
    String meantCluster = request.clusterId();
    if ((meantCluster == null) != (request.nodeId() == -1)) {
      return INVALID_REQUEST;
    }
    return meantCluster == null || (meantCluster.equals(clusterId) && request.nodeId() == brokerId)
        ? NONE
        : REBOOTSTRAP_REQUIRED;
  }

  /** Tells a client from the future which version to ask in (KIP-511). */
  ApiVersionsResponse tooNew() {
    return new ApiVersionsResponse()
        .errorCode(UNSUPPORTED_VERSION)
        .apiKeys(List.of(range(ApiKey.API_VERSIONS)));
  }

  private ApiVersion range(ApiKey key) {
    return new ApiVersion().apiKey(key.id()).maxVersion(release.highestVersion(key));
  }
}
