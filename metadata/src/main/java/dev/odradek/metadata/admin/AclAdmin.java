package dev.odradek.metadata.admin;

import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toMap;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.access.Acl;
import dev.odradek.metadata.access.ResourcePattern;
import dev.odradek.metadata.layout.AclNodes;
import dev.odradek.metadata.store.MetadataStore;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** Adds and removes ACLs. Each pattern's are changed together, and apart from the others'. */
public record AclAdmin(Cluster cluster) {
  private static final int MAX_PATTERNS = 50_000;

  /** Completes once they are in force on this broker, with the patterns that were refused. */
  public CompletableFuture<Map<ResourcePattern, Refusal>> add(Map<ResourcePattern, Set<Acl>> acls) {
    return acls.isEmpty()
        ? completedFuture(Map.of())
        : cluster.change(
            (store, snapshot) -> {
              Set<ResourcePattern> known = snapshot.access().acls().all().keySet();
              if (known.size()
                      + acls.keySet().stream().filter(each -> !known.contains(each)).count()
                  > MAX_PATTERNS) {
                var refusal =
                    new Refusal(
                        POLICY_VIOLATION,
                        "At most "
                            + MAX_PATTERNS
                            + " patterns can have ACLs. Remove some, or use prefixes.");
                return acls.keySet().stream().collect(toMap(each -> each, each -> refusal));
              }
              return revise(store, acls, Set::addAll);
            });
  }

  public CompletableFuture<Map<ResourcePattern, Refusal>> remove(
      Map<ResourcePattern, Set<Acl>> acls) {
    return cluster.change((store, snapshot) -> revise(store, acls, Set::removeAll));
  }

  private static Map<ResourcePattern, Refusal> revise(
      MetadataStore store,
      Map<ResourcePattern, Set<Acl>> named,
      BiConsumer<Set<Acl>, Set<Acl>> change) {
    Map<ResourcePattern, Refusal> refusals = new HashMap<>();
    named.forEach(
        (pattern, acls) -> {
          String path = AclNodes.path(pattern);
          new NodeEdit(store, path)
              .apply(
                  node -> {
                    Set<Acl> stored = AclNodes.parse(path, node);
                    change.accept(stored, acls);
                    return stored.isEmpty() ? null : AclNodes.print(stored);
                  })
              .ifPresent(refusal -> refusals.put(pattern, refusal));
        });
    return refusals;
  }
}
