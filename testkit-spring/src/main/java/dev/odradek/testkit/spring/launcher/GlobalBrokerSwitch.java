package dev.odradek.testkit.spring.launcher;

import dev.odradek.testkit.spring.version.SpringKafkaVersion;
import org.jspecify.annotations.Nullable;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/**
 * Keeps Spring's listener from starting Apache Kafka. Spring's listener starts its broker if the
 * property is "true", and {@link GlobalBrokerListener} if it is "odradek", so they never both do.
 * For the length of a session, this class turns the first value into the second with a system
 * property, which takes precedence over {@code junit-platform.properties}.
 */
public final class GlobalBrokerSwitch implements LauncherSessionListener {
  static final String ENABLED = "spring.kafka.global.embedded.enabled";
  static final String ODRADEK = "odradek";

  private @Nullable LauncherSession switched;
  private @Nullable String original;

  @Override
  public void launcherSessionOpened(LauncherSession session) {
    var parameters = LauncherDiscoveryRequestBuilder.request().build().getConfigurationParameters();
    if (parameters.getBoolean(ENABLED).orElse(false)) {
      SpringKafkaVersion.requireSupported();
      switched = session;
      original = System.setProperty(ENABLED, ODRADEK);
    }
  }

  @Override
  public void launcherSessionClosed(LauncherSession session) {
    if (session.equals(switched)) {
      if (original == null) {
        System.clearProperty(ENABLED);
      } else {
        System.setProperty(ENABLED, original);
      }
    }
  }
}
