package dev.odradek.server.security;

import static dev.odradek.server.settings.SecurityConfigKeys.SASL_SCRAM_USERS;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.access.Access;
import dev.odradek.metadata.access.Scram;
import dev.odradek.metadata.admin.GivenPasswords;
import dev.odradek.metadata.settings.Config;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Periodic;
import dev.odradek.platform.Threads;
import dev.odradek.server.security.tls.Tls;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.Listener;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.BiConsumer;

/** A broker's doors, and their upkeep. They load nothing that the settings do not ask for. */
public final class Doors implements AutoCloseable {
  private static final long RENEWAL_MS = 1000;

  /** Half of the cores, so that a flood of logins leaves the rest to those who are in. */
  private final ExecutorService threads =
      Threads.pool("login", Math.max(1, Runtime.getRuntime().availableProcessors() / 2));

  private final ExecutorService tokenThread = Threads.pool("token", 1);
  private final ExecutorService renewalThread = Threads.pool("login-again", 1);
  private final ExecutorService certificatesThread = Threads.pool("certificates", 1);
  private final Map<String, Door> byListener = new HashMap<>();
  private final StoredUsers users;
  private final Periodic renewal;
  private final String interBrokerListener;
  private volatile BrokerSettings settings;

  /**
   * Throws {@link InvalidSettingException}, with nothing left open, if one cannot be as it is set.
   */
  public Doors(BrokerSettings settings, Clock clock) {
    this.settings = settings;
    interBrokerListener = settings.interBrokerListener();
    users = new StoredUsers(settings);
    var shared = new Door.Shared(users, threads, tokenThread, renewalThread, clock);
    for (Listener listener : settings.listeners()) {
      byListener.put(listener.bound().listener(), new Door(listener, settings, shared));
    }
    renewal = new Periodic(clock, certificatesThread, this::renew);
    if (byListener.values().stream().anyMatch(door -> door.tls() != null)) {
      renewal.every(RENEWAL_MS);
    }
  }

  public Door of(String listener) {
    return requireNonNull(byListener.get(listener));
  }

  public Passport passport() {
    return Passport.through(of(interBrokerListener));
  }

  public GivenPasswords givenPasswords() {
    Set<Scram> offered = new HashSet<>();
    for (Door door : byListener.values()) {
      offered.addAll(door.scrams);
    }
    return new GivenPasswords(users.given(), offered);
  }

  /**
   * Stores the users that the settings give, and deletes those they gave. It waits for the store.
   */
  public void enrolUsers(MetadataStore store) {
    if (settings.find(SASL_SCRAM_USERS) != null
        || byListener.values().stream().anyMatch(door -> !door.mechanisms.isEmpty())) {
      users.enrol(store, givenPasswords(), settings);
    }
  }

  /**
   * Throws {@link InvalidSettingException} if the settings would leave a listener without its keys.
   */
  public void check(BrokerSettings proposed) {
    forEachTls(proposed, Tls::check);
  }

  /** At a start, the file's keys must not stand in for those that replaced them while it ran. */
  public void requireStoredKeys() {
    check(settings);
  }

  @SuppressWarnings("ReferenceEquality") // Settings that have not changed are the same object.
  public void follow(BrokerSettings current, Access access) {
    users.follow(access);
    if (current != settings) {
      settings = current;
      renew();
    }
  }

  private synchronized void renew() {
    forEachTls(settings, Tls::renew);
  }

  private void forEachTls(BrokerSettings from, BiConsumer<Tls, Config> action) {
    byListener.forEach(
        (name, door) -> {
          if (door.tls() != null) {
            action.accept(door.tls(), from.forListener(name));
          }
        });
  }

  @Override
  public void close() {
    renewal.close();
    List.of(threads, tokenThread, renewalThread, certificatesThread).forEach(Threads::finish);
  }
}
