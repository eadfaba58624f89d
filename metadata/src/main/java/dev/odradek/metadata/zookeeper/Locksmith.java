package dev.odradek.metadata.zookeeper;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.platform.Futures;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;

/** Takes from strangers the nodes that were made before {@code zookeeper.set.acl} was set. */
record Locksmith(ZooKeeper client, Ensemble ensemble) {
  private static final int IN_FLIGHT = 1000;

  /** The root is locked too, as the right to add or delete a node is a right to its parent. */
  void lockAll() throws KeeperException, InterruptedException {
    Deque<String> paths = new ArrayDeque<>(List.of(""));
    while (!paths.isEmpty()) {
      List<CompletableFuture<List<String>>> visits = new ArrayList<>();
      while (!paths.isEmpty() && visits.size() < IN_FLIGHT) {
        String path = paths.remove();
        visits.add(lock(path).thenCompose(isThere -> children(path)));
      }
      try {
        Futures.all(visits).get().forEach(paths::addAll);
      } catch (ExecutionException e) {
        throw (KeeperException) requireNonNull(e.getCause());
      }
    }
  }

  private String full(String path) {
    return ensemble.chroot().isEmpty() && path.isEmpty() ? "/" : ensemble.chroot() + path;
  }

  private CompletableFuture<Boolean> lock(String path) {
    var locked = new CompletableFuture<Boolean>();
    client.getACL(
        full(path),
        null,
        (code, name, context, acls, stat) -> {
          if (acls == null || acls.stream().noneMatch(acl -> givesTooMuch(acl, path))) {
            settle(locked, code, name, true);
          } else {
            client.setACL(
                name,
                ensemble.protection().aclsFor(path),
                -1,
                (outcome, same, none, after) -> settle(locked, outcome, name, true),
                null);
          }
        },
        null);
    return locked;
  }

  private static boolean givesTooMuch(ACL acl, String path) {
    return acl.getId().equals(ZooDefs.Ids.ANYONE_ID_UNSAFE)
        && (acl.getPerms() != ZooDefs.Perms.READ || NodePaths.holdsSecrets(path));
  }

  private CompletableFuture<List<String>> children(String path) {
    var found = new CompletableFuture<List<String>>();
    client.getChildren(
        full(path),
        false,
        (code, name, context, names) ->
            settle(
                found,
                code,
                name,
                requireNonNullElse(names, List.<String>of()).stream()
                    .map(child -> path + "/" + child)
                    .filter(NodePaths::isOurs)
                    .toList()),
        null);
    return found;
  }

  private static <T> void settle(CompletableFuture<T> answer, int code, String path, T value) {
    var outcome = KeeperException.Code.get(code);
    if (outcome == KeeperException.Code.OK || outcome == KeeperException.Code.NONODE) {
      answer.complete(value);
    } else {
      answer.completeExceptionally(KeeperException.create(outcome, path));
    }
  }
}
