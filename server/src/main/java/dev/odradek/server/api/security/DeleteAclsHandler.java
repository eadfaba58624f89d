package dev.odradek.server.api.security;

import static dev.odradek.metadata.access.Operation.ALTER;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.access.Acl;
import dev.odradek.metadata.access.Acls;
import dev.odradek.metadata.access.ResourcePattern;
import dev.odradek.metadata.admin.AclAdmin;
import dev.odradek.metadata.admin.Refusal;
import dev.odradek.protocol.message.DeleteAclsRequest;
import dev.odradek.protocol.message.DeleteAclsRequest.DeleteAclsFilter;
import dev.odradek.protocol.message.DeleteAclsResponse;
import dev.odradek.protocol.message.DeleteAclsResponse.DeleteAclsFilterResult;
import dev.odradek.protocol.message.DeleteAclsResponse.DeleteAclsMatchingAcl;
import dev.odradek.server.access.Authorizer;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * DeleteAcls, v0-3. v1 adds prefixed patterns. An ACL is reported under the first filter that picks
 * it.
 */
public record DeleteAclsHandler(AclAdmin admin, Authorizer authorizer, Executor workers)
    implements ApiHandler<DeleteAclsRequest> {
  @Override
  public CompletableFuture<DeleteAclsResponse> handle(Caller caller, DeleteAclsRequest request) {
    try {
      AclFilter.requireUsable(caller, ALTER, authorizer);
    } catch (Refusal refusal) {
      return completedFuture(refuseAll(request, refusal));
    }
    // An older snapshot could leave a permission in force that was meant to go.
    return admin
        .cluster()
        .latest()
        .thenComposeAsync(snapshot -> delete(request, snapshot.access().acls()), workers)
        .exceptionally(
            failure ->
                refuseAll(
                    request,
                    new Refusal(
                        KAFKA_STORAGE_ERROR, "The metadata cannot be reached. Try again.")));
  }

  private static DeleteAclsResponse refuseAll(DeleteAclsRequest request, Refusal refusal) {
    return new DeleteAclsResponse()
        .filterResults(Collections.nCopies(request.filters().size(), refused(refusal)));
  }

  private static DeleteAclsFilterResult refused(Refusal refusal) {
    return new DeleteAclsFilterResult()
        .errorCode(refusal.error())
        .errorMessage(refusal.getMessage());
  }

  private CompletableFuture<DeleteAclsResponse> delete(DeleteAclsRequest request, Acls acls) {
    Map<ResourcePattern, Set<Acl>> doomed = new HashMap<>();
    var pending = new IdentityHashMap<DeleteAclsMatchingAcl, ResourcePattern>();
    List<DeleteAclsFilterResult> results = new ArrayList<>();
    for (DeleteAclsFilter asked : request.filters()) {
      List<DeleteAclsMatchingAcl> matches = new ArrayList<>();
      try {
        for (var picked : toFilter(asked).pickFrom(acls).entrySet()) {
          for (Acl acl : picked.getValue()) {
            if (doomed.computeIfAbsent(picked.getKey(), key -> new HashSet<>()).add(acl)) {
              DeleteAclsMatchingAcl match = describe(picked.getKey(), acl);
              matches.add(match);
              pending.put(match, picked.getKey());
            }
          }
        }
        results.add(new DeleteAclsFilterResult().errorMessage(null).matchingAcls(matches));
      } catch (Refusal refusal) {
        results.add(refused(refusal));
      }
    }
    return admin
        .remove(doomed)
        .thenApply(
            refusals -> {
              pending.forEach(
                  (match, pattern) ->
                      Optional.ofNullable(refusals.get(pattern))
                          .ifPresent(
                              refusal ->
                                  match
                                      .errorCode(refusal.error())
                                      .errorMessage(refusal.getMessage())));
              return new DeleteAclsResponse().filterResults(results);
            });
  }

  private static AclFilter toFilter(DeleteAclsFilter asked) {
    return new AclFilter(
        asked.resourceTypeFilter(),
        asked.resourceNameFilter(),
        asked.patternTypeFilter(),
        asked.principalFilter(),
        asked.hostFilter(),
        asked.operation(),
        asked.permissionType());
  }

  private static DeleteAclsMatchingAcl describe(ResourcePattern pattern, Acl acl) {
    return new DeleteAclsMatchingAcl()
        .errorMessage(null)
        .resourceType(pattern.type().id())
        .resourceName(pattern.name())
        .patternType(AclFilter.patternTypeOf(pattern))
        .principal(acl.principal())
        .host(acl.host())
        .operation(acl.operation().id())
        .permissionType(AclFilter.permissionOf(acl));
  }
}
