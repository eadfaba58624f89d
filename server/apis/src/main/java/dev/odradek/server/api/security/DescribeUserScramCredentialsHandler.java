package dev.odradek.server.api.security;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.DUPLICATE_RESOURCE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.RESOURCE_NOT_FOUND;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.security.ScramMechanism;
import dev.odradek.metadata.security.SecuritySnapshot;
import dev.odradek.protocol.message.DescribeUserScramCredentialsRequest;
import dev.odradek.protocol.message.DescribeUserScramCredentialsRequest.UserName;
import dev.odradek.protocol.message.DescribeUserScramCredentialsResponse;
import dev.odradek.protocol.message.DescribeUserScramCredentialsResponse.CredentialInfo;
import dev.odradek.protocol.message.DescribeUserScramCredentialsResponse.DescribeUserScramCredentialsResult;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** DescribeUserScramCredentials, v0. A request that names no user describes all users. */
record DescribeUserScramCredentialsHandler(Cluster cluster)
    implements ApiHandler<DescribeUserScramCredentialsRequest> {
  @Override
  public CompletableFuture<DescribeUserScramCredentialsResponse> handle(
      RequestContext context, DescribeUserScramCredentialsRequest request) {
    var response = new DescribeUserScramCredentialsResponse().errorMessage(null);
    if (!context.authorizeOnCluster(DESCRIBE)) {
      return completedFuture(
          response
              .errorCode(CLUSTER_AUTHORIZATION_FAILED)
              .errorMessage(ApiException.authorizationFailed(CLUSTER).getMessage()));
    }
    SecuritySnapshot security = cluster.snapshot().security();
    Map<String, Long> occurrences =
        requireNonNullElse(request.users(), List.<UserName>of()).stream()
            .collect(groupingBy(UserName::name, counting()));
    Stream<DescribeUserScramCredentialsResult> results =
        occurrences.isEmpty()
            ? security
                .users()
                .map(user -> describe(user, 1, security))
                .filter(result -> result.errorCode() == NONE)
            : occurrences.entrySet().stream()
                .map(each -> describe(each.getKey(), each.getValue(), security));
    return completedFuture(response.results(results.toList()));
  }

  private static DescribeUserScramCredentialsResult describe(
      String user, long occurrences, SecuritySnapshot security) {
    var result = new DescribeUserScramCredentialsResult().user(user).errorMessage(null);
    if (occurrences > 1) {
      return result
          .errorCode(DUPLICATE_RESOURCE)
          .errorMessage("The request names this user more than once.");
    }
    List<CredentialInfo> infos =
        Stream.of(ScramMechanism.values())
            .flatMap(
                scram ->
                    security
                        .credential(user, scram)
                        .map(
                            found ->
                                new CredentialInfo()
                                    .mechanism(scram.id())
                                    .iterations(found.iterations()))
                        .stream())
            .toList();
    return infos.isEmpty()
        ? result
            .errorCode(RESOURCE_NOT_FOUND)
            .errorMessage("The user " + quote(user) + " has no credential.")
        : result.credentialInfos(infos);
  }
}
