package dev.odradek.metadata.admin;

import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toMap;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.access.ClientEntity;
import dev.odradek.metadata.layout.ClientNodes;
import dev.odradek.metadata.layout.SettingsNodes;
import dev.odradek.metadata.store.MetadataStore;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** Changes the credentials of users, and the quotas of users and client ids. */
public record ClientAdmin(Cluster cluster) {
  private static final int MAX_ENTITIES = 50_000;

  /** Changes the settings in place. It may be asked again. */
  public interface Revision {
    void applyTo(Map<String, String> settings) throws Refusal;
  }

  /** Completes once they are in force on this broker, with the entities that were refused. */
  public CompletableFuture<Map<ClientEntity, Refusal>> revise(
      Map<ClientEntity, Revision> revisions) {
    return revise(revisions.keySet(), (store, entity) -> requireNonNull(revisions.get(entity)));
  }

  /** As {@link #revise}, by user. The rest of a given password goes in the same write. */
  public CompletableFuture<Map<ClientEntity, Refusal>> reviseCredentials(
      Map<String, Revision> revisions, GivenPasswords passwords) {
    Map<ClientEntity, String> users =
        revisions.keySet().stream().collect(toMap(ClientEntity::ofUser, user -> user));
    return revise(
        users.keySet(),
        (store, entity) ->
            settings -> {
              String user = requireNonNull(users.get(entity));
              requireNonNull(revisions.get(user)).applyTo(settings);
              passwords.removeIfReplaced(user, GivenUser.read(store, user), settings);
            });
  }

  private CompletableFuture<Map<ClientEntity, Refusal>> revise(
      Set<ClientEntity> entities, BiFunction<MetadataStore, ClientEntity, Revision> revisions) {
    return entities.isEmpty()
        ? completedFuture(Map.of())
        : cluster.change(
            (store, snapshot) -> {
              Map<ClientEntity, Refusal> refusals = new HashMap<>();
              Set<ClientEntity> known = snapshot.access().settings().keySet();
              int room = MAX_ENTITIES - known.size();
              for (ClientEntity each : entities) {
                Optional<Refusal> refusal =
                    known.contains(each) || room-- > 0
                        ? revise(store, ClientNodes.path(each), revisions.apply(store, each))
                        : Optional.of(
                            new Refusal(
                                POLICY_VIOLATION,
                                MAX_ENTITIES
                                    + " users and client ids are stored already. Remove some."));
                refusal.ifPresent(reason -> refusals.put(each, reason));
              }
              return refusals;
            });
  }

  static Optional<Refusal> revise(MetadataStore store, String path, Revision revision) {
    return new NodeEdit(store, path)
        .apply(
            node -> {
              Map<String, String> settings = new TreeMap<>(SettingsNodes.parseLeniently(node));
              revision.applyTo(settings);
              return settings.isEmpty() ? null : SettingsNodes.print(settings);
            });
  }
}
