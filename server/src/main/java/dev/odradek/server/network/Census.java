package dev.odradek.server.network;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.server.settings.SecurityConfigKeys.MAX_CONNECTIONS;
import static dev.odradek.server.settings.SecurityConfigKeys.MAX_CONNECTIONS_PER_IP;
import static dev.odradek.server.settings.SecurityConfigKeys.MAX_CONNECTIONS_PER_IP_OVERRIDES;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.platform.Clock;
import dev.odradek.platform.Seldom;
import dev.odradek.server.api.Peer;
import dev.odradek.server.settings.BrokerSettings;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts a broker's connections, and keeps them within its limits. Any thread may call it. */
public final class Census {
  private static final Logger LOG = LoggerFactory.getLogger(Census.class);

  /** Beyond these, the one that has been longest about it is dropped, so idlers lock nobody out. */
  static final int MAX_LOGGING_IN = 1024;

  private final Seldom complaints;
  private final Map<InetAddress, Integer> byAddress = new HashMap<>();
  private final Map<String, Integer> byListener = new HashMap<>();
  private final Set<Connection> loggingIn = new LinkedHashSet<>();
  private final int maxByDescriptors;
  private int total;
  private volatile Limits limits;

  /** The settings, and the overrides among them with their hosts looked up. */
  private record Limits(BrokerSettings settings, Map<InetAddress, Integer> overrides) {}

  public Census(BrokerSettings settings, Clock clock) {
    this(settings, Integer.MAX_VALUE, clock);
  }

  /** Takes no more connections than there are descriptors for, whatever the settings allow. */
  public Census(BrokerSettings settings, int maxByDescriptors, Clock clock) {
    this.maxByDescriptors = maxByDescriptors;
    complaints = new Seldom(clock);
    limits = new Limits(settings, overridesIn(settings));
  }

  /** It may ask a name server. */
  @SuppressWarnings("ReferenceEquality") // Settings that have not changed are the same object.
  public void follow(BrokerSettings settings) {
    if (settings != limits.settings) {
      limits = new Limits(settings, overridesIn(settings));
    }
  }

  private static Map<InetAddress, Integer> overridesIn(BrokerSettings settings) {
    Map<InetAddress, Integer> overrides = new HashMap<>();
    for (String entry :
        requireNonNullElse(settings.find(MAX_CONNECTIONS_PER_IP_OVERRIDES), "").split(",", -1)) {
      int colon = entry.lastIndexOf(':');
      try {
        if (colon > 0) {
          for (InetAddress address : InetAddress.getAllByName(entry.substring(0, colon).strip())) {
            overrides.put(address, Integer.valueOf(entry.substring(colon + 1).strip()));
          }
        }
      } catch (UnknownHostException e) {
        LOG.error(
            "The host of {} in max.connections.per.ip.overrides is unknown. Give its address.",
            quote(entry));
      }
    }
    return overrides;
  }

  /** Counts the connection in, unless that would pass a limit. */
  synchronized boolean admit(Peer peer) {
    String passed = limitReachedFor(peer);
    if (passed == null) {
      count(peer, 1);
    } else if (complaints.isDue()) {
      LOG.warn(
          "Refusing connections such as that from {}, because {} is reached",
          peer.remote(),
          passed);
    }
    return passed == null;
  }

  private @Nullable String limitReachedFor(Peer peer) {
    BrokerSettings settings = limits.settings;
    InetAddress address = peer.remote().getAddress();
    if (byAddress.getOrDefault(address, 0)
        >= limits.overrides.getOrDefault(address, settings.get(MAX_CONNECTIONS_PER_IP))) {
      return MAX_CONNECTIONS_PER_IP.name();
    }
    // Clients must not be able to keep the other brokers out of a listener that is theirs.
    boolean isForBrokers =
        settings.listeners().size() > 1 && peer.listener().equals(settings.interBrokerListener());
    int keptForBrokers =
        isForBrokers || settings.listeners().size() == 1 ? 0 : maxByDescriptors / 16;
    if (total >= maxByDescriptors - keptForBrokers) {
      return "their share of the process's open files (%d; raise ulimit -n)"
          .formatted(maxByDescriptors);
    }
    boolean isFull =
        (!isForBrokers && total >= settings.get(MAX_CONNECTIONS))
            || byListener.getOrDefault(peer.listener(), 0)
                >= settings.forListener(peer.listener()).prefixedOnly().get(MAX_CONNECTIONS);
    return isFull ? MAX_CONNECTIONS.name() : null;
  }

  synchronized void release(Peer peer) {
    count(peer, -1);
  }

  private void count(Peer peer, int change) {
    total += change;
    byListener.merge(peer.listener(), change, Integer::sum);
    byAddress.merge(
        peer.remote().getAddress(),
        change,
        (count, more) -> count + more == 0 ? null : count + more);
  }

  synchronized void beginLogin(Connection connection) {
    loggingIn.add(connection);
    if (loggingIn.size() > MAX_LOGGING_IN) {
      Connection oldest = loggingIn.iterator().next();
      loggingIn.remove(oldest);
      oldest.execute(oldest::close);
      if (complaints.isDue()) {
        LOG.warn(
            "Dropping connections such as that from {}, because {} newer ones are logging in",
            oldest.peer().remote(),
            MAX_LOGGING_IN);
      }
    }
  }

  synchronized void endLogin(Connection connection) {
    loggingIn.remove(connection);
  }
}
