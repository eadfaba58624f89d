package dev.odradek.metadata.admin;

import static dev.odradek.platform.Sanitizer.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.odradek.metadata.layout.ClientEntityZNodes;
import dev.odradek.metadata.layout.ConfigZNodes;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.security.ClientEntity;
import dev.odradek.metadata.security.ScramCredential;
import dev.odradek.metadata.security.ScramMechanism;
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
 * Keeps the stored SCRAM users in step with {@code sasl.scram.users} and {@code --add-scram}.
 *
 * <p>A password is stored when it is first configured and not again, so what an operator does to
 * the user afterwards survives a restart. It is deleted when no broker configures it any more. A
 * {@link BootstrapUser} for each user records what was stored and by which brokers.
 */
public record BootstrapScramUsers(MetadataStore store) {
  private static final Logger LOG = LoggerFactory.getLogger(BootstrapScramUsers.class);

  /**
   * Stores new passwords and deletes withdrawn ones. A starting broker calls it before it
   * registers.
   *
   * @param isSharedByAllBrokers whether every broker of the cluster has the same config
   */
  public void reconcile(BootstrapPasswords passwords, int broker, boolean isSharedByAllBrokers) {
    passwords
        .byUser()
        .forEach((name, password) -> storePassword(name, password, broker, passwords));
    for (String name : ClientEntityZNodes.bootstrapUsers(store)) {
      BootstrapUser bootstrapUser = BootstrapUser.read(store, name);
      if (passwords.byUser().containsKey(name) || bootstrapUser.isFromFormat()) {
        continue;
      }
      if (bootstrapUser.brokers().isEmpty()
          && (!isSharedByAllBrokers || passwords.byUser().isEmpty())) {
        keepUserOfUnknownBroker(name, bootstrapUser, passwords);
      } else if (isSharedByAllBrokers) {
        delete(name, bootstrapUser, /* mayBeConfiguredElsewhere= */ false);
      } else if (bootstrapUser.brokers().contains(broker)) {
        removeBrokerClaim(name, broker);
      }
    }
  }

  private void storePassword(
      String name, String password, int broker, BootstrapPasswords passwords) {
    BootstrapUser previous = BootstrapUser.read(store, name);
    Map<String, String> entries = new HashMap<>(Map.of(BootstrapUser.keyOf(broker), ""));
    if (ScramCredential.fromConfig(previous.credentials(), ScramMechanism.SHA_256)
        .filter(credential -> credential.matchesPassword(password))
        .isEmpty()) {
      Map<String, String> credentials =
          Stream.of(ScramMechanism.values())
              .collect(
                  toMap(
                      ScramMechanism::mechanismName,
                      scram -> ScramCredential.of(scram, password).serialize()));
      update(pathOf(name), config -> config.putAll(credentials));
      entries.putAll(credentials);
    } else if (!previous.brokers().contains(broker)) {
      removeIfReplaced(name, previous, passwords);
    }
    update(ClientEntityZNodes.bootstrapUser(name), znode -> znode.putAll(entries));
  }

  /**
   * Removes the remaining credential of a password whose other credential was changed before this
   * start.
   */
  private void removeIfReplaced(
      String name, BootstrapUser bootstrapUser, BootstrapPasswords passwords) {
    if (passwords.removeIfReplaced(name, bootstrapUser, configOf(name))) {
      update(pathOf(name), config -> passwords.removeIfReplaced(name, bootstrapUser, config));
      LOG.warn(
          "The password that sasl.scram.users gave the user {} had been changed or deleted for one SCRAM mechanism. It is now deleted for the other too.",
          quote(name));
    }
  }

  /**
   * Keeps a user whose znode names no broker, because another broker may configure it or it may be
   * meant to stay.
   */
  private void keepUserOfUnknownBroker(
      String name, BootstrapUser bootstrapUser, BootstrapPasswords passwords) {
    removeIfReplaced(name, bootstrapUser, passwords);
    if (bootstrapUser.removeFrom(configOf(name))) {
      LOG.warn(
          "The user {} is not among those that this broker gives, and the metadata does not say who gave it, so it can still log in. Change or delete its SCRAM credentials with kafka-configs.sh, or list it in sasl.scram.users.",
          quote(name));
    }
  }

  private void removeBrokerClaim(String name, int broker) {
    Set<Integer> others = new TreeSet<>();
    // One conditional write decides, so if two brokers start at once, one of them sees that it is
    // the last.
    update(
        ClientEntityZNodes.bootstrapUser(name),
        znode -> {
          others.clear();
          others.addAll(BootstrapUser.of(znode).brokers());
          others.remove(broker);
          if (isAnyRegistered(others)) {
            znode.remove(BootstrapUser.keyOf(broker));
          }
        });
    BootstrapUser bootstrapUser = BootstrapUser.read(store, name);
    if (bootstrapUser.brokers().contains(broker)) {
      delete(name, bootstrapUser, !others.isEmpty());
      update(
          ClientEntityZNodes.bootstrapUser(name),
          znode -> znode.remove(BootstrapUser.keyOf(broker)));
    } else {
      LOG.warn(
          "The user {} is no longer given here, but can log in until the brokers {} have started without it too.",
          quote(name),
          others);
    }
  }

  /**
   * Only registered brokers count, because one that has left for good must not keep a user's
   * password valid.
   */
  private boolean isAnyRegistered(Set<Integer> brokers) {
    return brokers.stream().anyMatch(id -> store.read(ZNodePaths.broker(id)) != null);
  }

  private void delete(String name, BootstrapUser bootstrapUser, boolean mayBeConfiguredElsewhere) {
    boolean wasInUse = bootstrapUser.removeFrom(configOf(name));
    update(pathOf(name), bootstrapUser::removeFrom);
    // A broker that returns with the user in its config stores it again if its origin has been
    // deleted. That must not bring back a password that an operator has replaced.
    if (wasInUse || !mayBeConfiguredElsewhere) {
      update(ClientEntityZNodes.bootstrapUser(name), Map::clear);
    }
    Map<String, String> remaining = configOf(name);
    if (Stream.of(ScramMechanism.values())
        .map(ScramMechanism::mechanismName)
        .anyMatch(remaining::containsKey)) {
      LOG.warn(
          "The user {} is no longer given, but keeps the password that was set with kafka-configs.sh. Delete its SCRAM credentials there if it should not log in.",
          quote(name));
    } else if (wasInUse) {
      LOG.info("Deleted the password of the user {}, who is no longer given", quote(name));
    }
  }

  /**
   * Stores a credential that a log directory was formatted with, unless it has been stored before.
   */
  public void storeFormattedCredential(String name, String mechanism, String credential) {
    String first = BootstrapUser.read(store, name).credentials().get(mechanism);
    if (first == null) {
      update(pathOf(name), config -> config.put(mechanism, credential));
    }
    if (first == null || first.equals(credential)) {
      update(
          ClientEntityZNodes.bootstrapUser(name),
          znode -> znode.putAll(Map.of(mechanism, credential, BootstrapUser.FORMATTED_KEY, "")));
    }
  }

  /**
   * Returns a random secret that is the same on every broker and after every restart. The first
   * call creates it.
   */
  public String clusterSecret() {
    new ConditionalZNodeUpdate(store, ClientEntityZNodes.BOOTSTRAP_USERS)
        .apply(
            znode ->
                znode == null || znode.data().isEmpty()
                    ? UUID.randomUUID().toString()
                    : znode.data())
        .ifPresent(BootstrapScramUsers::fail);
    return requireNonNull(store.read(ClientEntityZNodes.BOOTSTRAP_USERS)).data();
  }

  private static String pathOf(String name) {
    return ClientEntityZNodes.path(ClientEntity.ofUser(name));
  }

  /** Returns a copy of the user's stored config, which the caller may change. */
  private Map<String, String> configOf(String name) {
    return new HashMap<>(ConfigZNodes.parseLeniently(store.read(pathOf(name))));
  }

  private void update(String path, ClientEntityAdmin.ConfigUpdate update) {
    ClientEntityAdmin.update(store, path, update).ifPresent(BootstrapScramUsers::fail);
  }

  private static void fail(ApiException rejection) {
    throw new StartupException(
        "Cannot store the users of sasl.scram.users or --add-scram. " + rejection.getMessage());
  }
}
