package dev.odradek.metadata.layout;

import dev.odradek.metadata.access.Access;
import dev.odradek.metadata.access.Acl;
import dev.odradek.metadata.access.Acls;
import dev.odradek.metadata.access.ClientEntity;
import dev.odradek.metadata.access.ResourcePattern;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.ReadBatcher;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Builds the next {@link Access} from the last, reading only what may have changed. */
record AccessReader(MetadataStore store) {
  static boolean concerns(String path) {
    return path.startsWith(AclNodes.LITERAL)
        || path.startsWith(ClientNodes.USERS)
        || path.startsWith(ClientNodes.CLIENTS);
  }

  Access readAll() {
    return reread(
        Access.EMPTY,
        Stream.concat(AclNodes.list(store).stream(), ClientNodes.list(store).stream()).toList());
  }

  Access reread(Access last, Collection<String> changedPaths) {
    List<String> paths = changedPaths.stream().filter(AccessReader::concerns).toList();
    if (paths.isEmpty()) {
      return last;
    }
    Map<String, Node> nodes = ReadBatcher.readEach(store, paths);
    Map<ResourcePattern, Set<Acl>> acls = new HashMap<>(last.acls().all());
    Map<ClientEntity, Map<String, String>> settings = new HashMap<>(last.settings());
    for (String path : paths) {
      ResourcePattern pattern = AclNodes.patternAt(path);
      ClientEntity entity = ClientNodes.entityAt(path);
      if (pattern != null) {
        acls.put(pattern, AclNodes.parse(path, nodes.get(path)));
      } else if (entity != null) {
        settings.put(entity, SettingsNodes.parseLeniently(nodes.get(path)));
      }
    }
    acls.values().removeIf(Set::isEmpty);
    settings.values().removeIf(Map::isEmpty);
    return new Access(new Acls(acls), settings);
  }
}
