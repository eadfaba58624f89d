package dev.odradek.server.security;

import static dev.odradek.server.config.SecurityConfigKeys.SASL_SCRAM_USERS;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.admin.BootstrapPasswords;
import dev.odradek.metadata.config.Config;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.security.ScramMechanism;
import dev.odradek.metadata.security.SecuritySnapshot;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.Clock;
import dev.odradek.platform.PeriodicTask;
import dev.odradek.platform.Threads;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.ListenerConfig;
import dev.odradek.server.security.tls.SslFactory;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.BiConsumer;

/**
 * Holds the {@link ListenerSecurity} of each listener and the threads that authenticate, and
 * reloads key stores when their files or configs change. It loads nothing that the config does not
 * ask for.
 */
public final class ListenerSecurityRegistry implements AutoCloseable {
  private static final long RELOAD_INTERVAL_MS = 1000;

  /**
   * Half as many as there are cores, so that a flood of authentications leaves the rest to
   * authenticated clients.
   */
  private final ExecutorService authenticationThreads =
      Threads.pool("login", Math.max(1, Runtime.getRuntime().availableProcessors() / 2));

  private final ExecutorService tokenThread = Threads.pool("token", 1);
  private final ExecutorService reauthenticationThread = Threads.pool("login-again", 1);
  private final ExecutorService certificatesThread = Threads.pool("certificates", 1);
  private final Map<String, ListenerSecurity> byListener = new HashMap<>();
  private final ScramCredentialProvider credentialProvider;
  private final PeriodicTask periodicReload;
  private final String interBrokerListener;
  private volatile BrokerConfig config;

  /**
   * Sets up the security of every listener.
   *
   * @throws ConfigException if a listener's config is invalid, in which case nothing is left open
   */
  public ListenerSecurityRegistry(BrokerConfig config, Clock clock) {
    this.config = config;
    interBrokerListener = config.interBrokerListener();
    credentialProvider = new ScramCredentialProvider(config);
    var shared =
        new ListenerSecurity.Shared(
            credentialProvider, authenticationThreads, tokenThread, reauthenticationThread, clock);
    for (ListenerConfig listener : config.listeners()) {
      byListener.put(listener.bound().listener(), new ListenerSecurity(listener, config, shared));
    }
    periodicReload = new PeriodicTask(clock, certificatesThread, this::reloadKeyStores);
    if (byListener.values().stream()
        .anyMatch(listenerSecurity -> listenerSecurity.sslFactory() != null)) {
      periodicReload.every(RELOAD_INTERVAL_MS);
    }
  }

  public ListenerSecurity of(String listener) {
    return requireNonNull(byListener.get(listener));
  }

  public InterBrokerCredentials credentials() {
    return InterBrokerCredentials.forListener(of(interBrokerListener));
  }

  public BootstrapPasswords bootstrapPasswords() {
    Set<ScramMechanism> enabled = new HashSet<>();
    for (ListenerSecurity listenerSecurity : byListener.values()) {
      enabled.addAll(listenerSecurity.scramMechanisms);
    }
    return new BootstrapPasswords(credentialProvider.bootstrapPasswords(), enabled);
  }

  /**
   * Stores the SCRAM credentials of {@code sasl.scram.users}, and deletes those of users who have
   * been removed from it. It blocks on the metadata store.
   */
  public void storeBootstrapUsers(MetadataStore store) {
    if (config.find(SASL_SCRAM_USERS) != null
        || byListener.values().stream()
            .anyMatch(listenerSecurity -> !listenerSecurity.mechanisms.isEmpty())) {
      credentialProvider.storeBootstrapUsers(store, bootstrapPasswords(), config);
    }
  }

  /**
   * Checks a dynamic config change before it is stored.
   *
   * @throws ConfigException if it would leave a listener without usable keys
   */
  public void validateReconfiguration(BrokerConfig proposed) {
    forEachSslFactory(proposed, SslFactory::validate);
  }

  /**
   * Fails the start if the key stores of the dynamic config are unusable. The broker would
   * otherwise serve with those of its config file, which an operator has replaced.
   */
  public void validateDynamicKeyStores() {
    validateReconfiguration(config);
  }

  /** Applies the latest SCRAM credentials and, if the config has changed, its key stores. */
  @SuppressWarnings("ReferenceEquality") // An unchanged config is the same object.
  public void reconfigure(BrokerConfig current, SecuritySnapshot security) {
    credentialProvider.update(security);
    if (current != config) {
      config = current;
      reloadKeyStores();
    }
  }

  private synchronized void reloadKeyStores() {
    forEachSslFactory(config, SslFactory::reload);
  }

  private void forEachSslFactory(BrokerConfig from, BiConsumer<SslFactory, Config> action) {
    byListener.forEach(
        (name, listenerSecurity) -> {
          if (listenerSecurity.sslFactory() != null) {
            action.accept(listenerSecurity.sslFactory(), from.forListener(name));
          }
        });
  }

  @Override
  public void close() {
    periodicReload.close();
    List.of(authenticationThreads, tokenThread, reauthenticationThread, certificatesThread)
        .forEach(Threads::shutdownAndAwait);
  }
}
