package dev.odradek.metadata.admin;

import static dev.odradek.platform.UserText.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.odradek.metadata.access.ClientEntity;
import dev.odradek.metadata.access.Credential;
import dev.odradek.metadata.access.Scram;
import dev.odradek.metadata.layout.ClientNodes;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.layout.SettingsNodes;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.StartupException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the stored users in step with those that a broker's settings give. A password is stored
 * when it is first given, and not again, so what an operator does to the user afterwards outlasts a
 * restart. It is deleted when no broker gives it any more.
 */
public record GivenUsers(MetadataStore store) {
  private static final Logger LOG = LoggerFactory.getLogger(GivenUsers.class);

  /**
   * For the start of a broker, before it registers.
   *
   * @param speaksForAll whether every broker of the cluster has the same settings
   */
  public void update(GivenPasswords passwords, int broker, boolean speaksForAll) {
    passwords.byUser().forEach((name, password) -> give(name, password, broker, passwords));
    for (String name : ClientNodes.givenUsers(store)) {
      GivenUser given = GivenUser.read(store, name);
      if (passwords.byUser().containsKey(name) || given.isFormatted()) {
        continue;
      }
      if (given.brokers().isEmpty() && (!speaksForAll || passwords.byUser().isEmpty())) {
        keepUnclaimed(name, given, passwords);
      } else if (speaksForAll) {
        delete(name, given, /* mayStillBeGiven= */ false);
      } else if (given.brokers().contains(broker)) {
        withdraw(name, broker);
      }
    }
  }

  private void give(String name, String password, int broker, GivenPasswords passwords) {
    GivenUser last = GivenUser.read(store, name);
    Map<String, String> recalled = new HashMap<>(Map.of(GivenUser.keyOf(broker), ""));
    if (Credential.among(last.credentials(), Scram.SHA_256)
        .filter(credential -> credential.fits(password))
        .isEmpty()) {
      Map<String, String> credentials =
          Stream.of(Scram.values())
              .collect(toMap(Scram::title, scram -> Credential.of(scram, password).print()));
      revise(pathOf(name), settings -> settings.putAll(credentials));
      recalled.putAll(credentials);
    } else if (!last.brokers().contains(broker)) {
      removeIfReplaced(name, last, passwords);
    }
    revise(ClientNodes.givenUser(name), node -> node.putAll(recalled));
  }

  /** A store may hold one half of a given password, whose other half was changed long ago. */
  private void removeIfReplaced(String name, GivenUser given, GivenPasswords passwords) {
    if (passwords.removeIfReplaced(name, given, settingsOf(name))) {
      revise(pathOf(name), settings -> passwords.removeIfReplaced(name, given, settings));
      LOG.warn(
          "The password that sasl.scram.users gave the user {} had been changed or deleted for one SCRAM mechanism. It is now deleted for the other too.",
          quote(name));
    }
  }

  /** The store does not say who gave this user, so it may be another broker's, or meant to stay. */
  private void keepUnclaimed(String name, GivenUser given, GivenPasswords passwords) {
    removeIfReplaced(name, given, passwords);
    if (given.removeFrom(settingsOf(name))) {
      LOG.warn(
          "The user {} is not among those that this broker gives, and the metadata does not say who gave it, so it can still log in. Change or delete its SCRAM credentials with kafka-configs.sh, or list it in sasl.scram.users.",
          quote(name));
    }
  }

  private void withdraw(String name, int broker) {
    Set<Integer> others = new TreeSet<>();
    // One conditional write decides, so of two brokers that start at once, one is the last.
    revise(
        ClientNodes.givenUser(name),
        node -> {
          others.clear();
          others.addAll(GivenUser.of(node).brokers());
          others.remove(broker);
          if (isAnyRegistered(others)) {
            node.remove(GivenUser.keyOf(broker));
          }
        });
    GivenUser given = GivenUser.read(store, name);
    if (given.brokers().contains(broker)) {
      delete(name, given, !others.isEmpty());
      revise(ClientNodes.givenUser(name), node -> node.remove(GivenUser.keyOf(broker)));
    } else {
      LOG.warn(
          "The user {} is no longer given here, but can log in until the brokers {} have started without it too.",
          quote(name),
          others);
    }
  }

  /** A broker that has left for good must not keep a user alive. */
  private boolean isAnyRegistered(Set<Integer> brokers) {
    return brokers.stream().anyMatch(id -> store.read(NodePaths.broker(id)) != null);
  }

  private void delete(String name, GivenUser given, boolean mayStillBeGiven) {
    boolean wasInUse = given.removeFrom(settingsOf(name));
    revise(pathOf(name), given::removeFrom);
    // A broker that returns with the user stores it anew if it is forgotten. That must not bring
    // back a password that an operator has replaced.
    if (wasInUse || !mayStillBeGiven) {
      revise(ClientNodes.givenUser(name), Map::clear);
    }
    Map<String, String> left = settingsOf(name);
    if (Stream.of(Scram.values()).map(Scram::title).anyMatch(left::containsKey)) {
      LOG.warn(
          "The user {} is no longer given, but keeps the password that was set with kafka-configs.sh. Delete its SCRAM credentials there if it should not log in.",
          quote(name));
    } else if (wasInUse) {
      LOG.info("Deleted the password of the user {}, who is no longer given", quote(name));
    }
  }

  /** For a credential that a folder was formatted with. */
  public void storeOnce(String name, String mechanism, String credential) {
    String first = GivenUser.read(store, name).credentials().get(mechanism);
    if (first == null) {
      revise(pathOf(name), settings -> settings.put(mechanism, credential));
    }
    if (first == null || first.equals(credential)) {
      revise(
          ClientNodes.givenUser(name),
          node -> node.putAll(Map.of(mechanism, credential, GivenUser.FORMATTED_KEY, "")));
    }
  }

  /** The same on every broker, and after every restart. It is made on first use. */
  public String secret() {
    new NodeEdit(store, ClientNodes.GIVEN_USERS)
        .apply(
            node ->
                node == null || node.data().isEmpty() ? UUID.randomUUID().toString() : node.data())
        .ifPresent(GivenUsers::fail);
    return requireNonNull(store.read(ClientNodes.GIVEN_USERS)).data();
  }

  private static String pathOf(String name) {
    return ClientNodes.path(ClientEntity.ofUser(name));
  }

  /** Gives a copy, which the caller may change. */
  private Map<String, String> settingsOf(String name) {
    return new HashMap<>(SettingsNodes.parseLeniently(store.read(pathOf(name))));
  }

  private void revise(String path, ClientAdmin.Revision revision) {
    ClientAdmin.revise(store, path, revision).ifPresent(GivenUsers::fail);
  }

  private static void fail(Refusal refusal) {
    throw new StartupException(
        "Cannot store the users of sasl.scram.users or --add-scram. " + refusal.getMessage());
  }
}
