package dev.odradek.metadata.admin;

import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toMap;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.layout.AclZNodes;
import dev.odradek.metadata.security.Acl;
import dev.odradek.metadata.security.ResourcePattern;
import dev.odradek.metadata.store.MetadataStore;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/**
 * Adds and removes ACLs. The ACLs of one resource pattern change atomically, and independently of
 * other patterns.
 */
public record AclAdmin(Cluster cluster) {
  private static final int MAX_PATTERNS = 50_000;

  /**
   * Adds the ACLs. Completes once they are in force on this broker, with the error of each rejected
   * pattern.
   */
  public CompletableFuture<Map<ResourcePattern, ApiException>> add(
      Map<ResourcePattern, Set<Acl>> acls) {
    return acls.isEmpty()
        ? completedFuture(Map.of())
        : cluster.change(
            (store, snapshot) -> {
              Set<ResourcePattern> known = snapshot.security().acls().all().keySet();
              if (known.size()
                      + acls.keySet().stream().filter(each -> !known.contains(each)).count()
                  > MAX_PATTERNS) {
                var rejection =
                    new ApiException(
                        POLICY_VIOLATION,
                        "At most "
                            + MAX_PATTERNS
                            + " patterns can have ACLs. Remove some, or use prefixes.");
                return acls.keySet().stream().collect(toMap(each -> each, each -> rejection));
              }
              return update(store, acls, Set::addAll);
            });
  }

  public CompletableFuture<Map<ResourcePattern, ApiException>> remove(
      Map<ResourcePattern, Set<Acl>> acls) {
    return cluster.change((store, snapshot) -> update(store, acls, Set::removeAll));
  }

  private static Map<ResourcePattern, ApiException> update(
      MetadataStore store,
      Map<ResourcePattern, Set<Acl>> aclsByPattern,
      BiConsumer<Set<Acl>, Set<Acl>> change) {
    Map<ResourcePattern, ApiException> rejections = new HashMap<>();
    aclsByPattern.forEach(
        (pattern, acls) -> {
          String path = AclZNodes.path(pattern);
          new ConditionalZNodeUpdate(store, path)
              .apply(
                  znode -> {
                    Set<Acl> stored = AclZNodes.parse(path, znode);
                    change.accept(stored, acls);
                    return stored.isEmpty() ? null : AclZNodes.serialize(stored);
                  })
              .ifPresent(rejection -> rejections.put(pattern, rejection));
        });
    return rejections;
  }
}
