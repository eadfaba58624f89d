package dev.odradek.server.api.security;

import static dev.odradek.metadata.access.Operation.ALTER;
import static dev.odradek.metadata.access.ResourceType.CLUSTER;
import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;

import dev.odradek.metadata.access.Acl;
import dev.odradek.metadata.access.Operation;
import dev.odradek.metadata.access.ResourcePattern;
import dev.odradek.metadata.access.ResourceType;
import dev.odradek.metadata.admin.AclAdmin;
import dev.odradek.metadata.admin.Refusal;
import dev.odradek.protocol.message.CreateAclsRequest;
import dev.odradek.protocol.message.CreateAclsRequest.AclCreation;
import dev.odradek.protocol.message.CreateAclsResponse;
import dev.odradek.protocol.message.CreateAclsResponse.AclCreationResult;
import dev.odradek.server.access.Authorizer;
import dev.odradek.server.access.Hosts;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** CreateAcls, v0-3. v1 adds prefixed patterns. */
public record CreateAclsHandler(AclAdmin admin, Authorizer authorizer)
    implements ApiHandler<CreateAclsRequest> {
  private static final int MAX_PRINCIPAL_LENGTH = 1000;

  @Override
  public CompletableFuture<CreateAclsResponse> handle(Caller caller, CreateAclsRequest request) {
    List<AclCreationResult> results = new ArrayList<>();
    var pending = new IdentityHashMap<AclCreationResult, ResourcePattern>();
    Map<ResourcePattern, Set<Acl>> sound = new LinkedHashMap<>();
    for (AclCreation creation : request.creations()) {
      var result = new AclCreationResult().errorMessage(null);
      results.add(result);
      try {
        AclFilter.requireUsable(caller, ALTER, authorizer);
        ResourcePattern pattern = patternIn(creation);
        Acl acl = aclIn(creation);
        sound.computeIfAbsent(pattern, key -> new LinkedHashSet<>()).add(acl);
        pending.put(result, pattern);
      } catch (Refusal refusal) {
        refuse(result, refusal);
      }
    }
    return admin
        .add(sound)
        .thenApply(
            refusals -> {
              pending.forEach((result, pattern) -> refuse(result, refusals.get(pattern)));
              return new CreateAclsResponse().results(results);
            });
  }

  private static void refuse(AclCreationResult result, @Nullable Refusal refusal) {
    if (refusal != null) {
      result.errorCode(refusal.error()).errorMessage(refusal.getMessage());
    }
  }

  private static ResourcePattern patternIn(AclCreation creation) throws Refusal {
    ResourceType type =
        ResourceType.of(creation.resourceType())
            .orElseThrow(
                () ->
                    invalid(
                        "An ACL is about a topic, a group, a transactional id or the cluster. There are no delegation tokens."));
    String name = creation.resourceName();
    if (name.isEmpty() || (type == CLUSTER && !name.equals(ResourceType.CLUSTER_NAME))) {
      throw invalid(
          "A resource needs a name, and the cluster's is " + ResourceType.CLUSTER_NAME + ".");
    }
    byte patternType = creation.resourcePatternType();
    if (patternType != AclFilter.LITERAL && patternType != AclFilter.PREFIXED) {
      throw invalid("An ACL's pattern is literal or prefixed.");
    }
    return new ResourcePattern(type, name, patternType == AclFilter.PREFIXED);
  }

  private static Acl aclIn(AclCreation creation) throws Refusal {
    if (creation.principal().indexOf(':') < 0
        || creation.principal().length() > MAX_PRINCIPAL_LENGTH) {
      throw invalid(
          "The principal %s is not of the form User:name, in at most %d characters."
              .formatted(quote(creation.principal()), MAX_PRINCIPAL_LENGTH));
    }
    if (!Hosts.isValid(creation.host())) {
      throw invalid(
          "The host "
              + quote(creation.host())
              + " would match nobody. Give an IP address, a block such as 10.0.0.0/8, or *.");
    }
    byte permission = creation.permissionType();
    if (permission != AclFilter.ALLOW && permission != AclFilter.DENY) {
      throw invalid("An ACL either allows or denies.");
    }
    Operation operation =
        Operation.of(creation.operation())
            .orElseThrow(() -> invalid("An ACL needs one operation, or All."));
    return new Acl(creation.principal(), creation.host(), operation, permission == AclFilter.ALLOW);
  }

  private static Refusal invalid(String reason) {
    return new Refusal(INVALID_REQUEST, reason);
  }
}
