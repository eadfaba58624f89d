package dev.odradek.server.control;

import static dev.odradek.server.settings.BrokerConfigKeys.LISTENERS;
import static dev.odradek.server.settings.BrokerConfigKeys.LOG_DIRS;
import static java.util.stream.Collectors.joining;

import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.Broker;
import dev.odradek.server.Station;
import dev.odradek.server.desk.Desk;
import dev.odradek.server.http.ConsoleMounts;
import dev.odradek.server.http.HttpListener;
import dev.odradek.server.http.HttpMount;
import dev.odradek.server.http.Venue;
import dev.odradek.server.lab.Lab;
import dev.odradek.server.lab.Plan;
import dev.odradek.server.security.Door;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.HttpSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A lab with one HTTP listener, which outlives any of its brokers and shows the cluster through one
 * that is awake.
 */
public final class Cockpit implements Venue {
  private final Lab lab;
  private volatile Broker lastAwake;
  private volatile boolean isStopping;

  private Cockpit(Lab lab) {
    this.lab = lab;
    lastAwake = lab.awakeBrokers().get(0);
  }

  /** Throws {@link StartupException} with nothing left open. */
  public static Station open(Map<String, String> given, int brokers) {
    var settings = new BrokerSettings(given);
    HttpSettings http = settings.http();
    if (http == null) {
      throw new StartupException(
          "--test-controls are used over HTTP, which is off. Set http.listener.");
    }
    var cockpit = new Cockpit(Lab.start(plan(given, settings, brokers)));
    var clock = new SystemClock();
    try {
      var listener = new HttpListener(http, cockpit, clock);
      return Station.around(
          given,
          cockpit.lab.awakeBrokers(),
          listener.link(),
          () -> {
            try (clock;
                listener) {
              cockpit.isStopping = true;
              cockpit.lab.close();
            }
          });
    } catch (StartupException e) {
      cockpit.lab.close();
      clock.close();
      throw e;
    }
  }

  private static Plan plan(Map<String, String> given, BrokerSettings settings, int brokers) {
    var plan = new Plan();
    try {
      plan.brokers(brokers);
      given.entrySet().stream()
          .filter(each -> !each.getKey().startsWith("http."))
          .forEach(each -> plan.setting(each.getKey(), each.getValue()));
      // A lab's own defaults are a temporary folder and any port.
      plan.setting(
          LOG_DIRS.name(),
          settings.dataFolders().stream().map(Path::toString).collect(joining(",")));
      plan.setting(LISTENERS.name(), String.join(",", settings.get(LISTENERS)));
      return plan;
    } catch (IllegalArgumentException e) {
      throw new StartupException(
          "With --test-controls, the brokers are an embedded cluster. " + e.getMessage(), e);
    }
  }

  private Broker awake() {
    List<Broker> awake = isStopping ? List.of() : lab.awakeBrokers();
    lastAwake = awake.isEmpty() ? lastAwake : awake.get(0);
    return lastAwake;
  }

  @Override
  public @Nullable String absence() {
    return isStopping
        ? "It is stopping."
        : lab.awakeBrokers().isEmpty() ? "Every broker is down or paused." : awake().absence();
  }

  @Override
  public Door door(String listener) {
    return awake().door(listener);
  }

  private Desk desk() {
    return awake().desk();
  }

  @Override
  public List<HttpMount> mounts() {
    return ConsoleMounts.of(this::desk, new Controls(lab, this::desk).operations());
  }
}
