package dev.odradek.metadata.layout;

import dev.odradek.metadata.access.ClientEntity;
import dev.odradek.metadata.store.MetadataStore;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The nodes of users and client ids. Their data is a set of settings. */
public final class ClientNodes {
  static final String USERS = "/config/users";
  static final String CLIENTS = "/config/clients";

  /** Its data is a secret of the cluster's. Its children recall the users that settings gave. */
  public static final String GIVEN_USERS = "/given_users";

  private static final String DEFAULT = "<default>";
  private static final Pattern PATH =
      Pattern.compile("/config(?:/users/([^/]+))?(?:/clients/([^/]+))?");

  private ClientNodes() {}

  public static String path(ClientEntity entity) {
    return "/config" + step("users", entity.user()) + step("clients", entity.clientId());
  }

  private static String step(String folder, ClientEntity.@Nullable Name name) {
    return name == null
        ? ""
        : "/" + folder + "/" + (name.text() == null ? DEFAULT : NodeName.ofClient(name.text()));
  }

  public static String givenUser(String name) {
    return GIVEN_USERS + "/" + NodeName.ofClient(name);
  }

  public static List<String> givenUsers(MetadataStore store) {
    return store.children(GIVEN_USERS).stream().map(NodeName::text).toList();
  }

  static @Nullable ClientEntity entityAt(String path) {
    Matcher parts = PATH.matcher(path);
    return parts.matches() ? new ClientEntity(name(parts.group(1)), name(parts.group(2))) : null;
  }

  private static ClientEntity.@Nullable Name name(@Nullable String step) {
    return step == null
        ? null
        : new ClientEntity.Name(step.equals(DEFAULT) ? null : NodeName.text(step));
  }

  static List<String> list(MetadataStore store) {
    List<String> paths = new ArrayList<>(below(CLIENTS, store));
    for (String user : below(USERS, store)) {
      paths.add(user);
      paths.addAll(below(user + "/clients", store));
    }
    return paths;
  }

  private static List<String> below(String folder, MetadataStore store) {
    return store.children(folder).stream().map(name -> folder + "/" + name).toList();
  }
}
