package dev.odradek.metadata.security;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A user, a client id, or a user with a client id: what has quotas. A user alone also has
 * credentials. A part that is null is no part of it.
 */
public record ClientEntity(@Nullable Name user, @Nullable Name clientId) {
  /** With no text, it stands for each that has no quota of its own. */
  public record Name(@Nullable String text) {
    public static final Name DEFAULT = new Name(null);
  }

  public static ClientEntity ofUser(String name) {
    return new ClientEntity(new Name(name), null);
  }

  /** The entities whose quotas apply to a client, highest precedence first. */
  public static List<ClientEntity> quotaEntitiesFor(String userName, String clientIdText) {
    var user = new Name(userName);
    var clientId = new Name(clientIdText);
    return List.of(
        new ClientEntity(user, clientId),
        new ClientEntity(user, Name.DEFAULT),
        new ClientEntity(user, null),
        new ClientEntity(Name.DEFAULT, clientId),
        new ClientEntity(Name.DEFAULT, Name.DEFAULT),
        new ClientEntity(Name.DEFAULT, null),
        new ClientEntity(null, clientId),
        new ClientEntity(null, Name.DEFAULT));
  }
}
