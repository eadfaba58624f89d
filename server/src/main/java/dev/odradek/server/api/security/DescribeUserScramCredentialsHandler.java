package dev.odradek.server.api.security;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.CLUSTER;
import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.DUPLICATE_RESOURCE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.RESOURCE_NOT_FOUND;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.access.Access;
import dev.odradek.metadata.access.Scram;
import dev.odradek.metadata.admin.Refusal;
import dev.odradek.protocol.message.DescribeUserScramCredentialsRequest;
import dev.odradek.protocol.message.DescribeUserScramCredentialsRequest.UserName;
import dev.odradek.protocol.message.DescribeUserScramCredentialsResponse;
import dev.odradek.protocol.message.DescribeUserScramCredentialsResponse.CredentialInfo;
import dev.odradek.protocol.message.DescribeUserScramCredentialsResponse.DescribeUserScramCredentialsResult;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** DescribeUserScramCredentials, v0. With no names, it describes all users. */
public record DescribeUserScramCredentialsHandler(Cluster cluster)
    implements ApiHandler<DescribeUserScramCredentialsRequest> {
  @Override
  public CompletableFuture<DescribeUserScramCredentialsResponse> handle(
      Caller caller, DescribeUserScramCredentialsRequest request) {
    var response = new DescribeUserScramCredentialsResponse().errorMessage(null);
    if (!caller.mayOnCluster(DESCRIBE)) {
      return completedFuture(
          response
              .errorCode(CLUSTER_AUTHORIZATION_FAILED)
              .errorMessage(Refusal.denied(CLUSTER).getMessage()));
    }
    Access access = cluster.snapshot().access();
    Map<String, Long> mentions =
        requireNonNullElse(request.users(), List.<UserName>of()).stream()
            .collect(groupingBy(UserName::name, counting()));
    Stream<DescribeUserScramCredentialsResult> results =
        mentions.isEmpty()
            ? access
                .users()
                .map(user -> describe(user, 1, access))
                .filter(result -> result.errorCode() == NONE)
            : mentions.entrySet().stream()
                .map(each -> describe(each.getKey(), each.getValue(), access));
    return completedFuture(response.results(results.toList()));
  }

  private static DescribeUserScramCredentialsResult describe(
      String user, long mentions, Access access) {
    var result = new DescribeUserScramCredentialsResult().user(user).errorMessage(null);
    if (mentions > 1) {
      return result
          .errorCode(DUPLICATE_RESOURCE)
          .errorMessage("The request names this user more than once.");
    }
    List<CredentialInfo> infos =
        Stream.of(Scram.values())
            .flatMap(
                scram ->
                    access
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
