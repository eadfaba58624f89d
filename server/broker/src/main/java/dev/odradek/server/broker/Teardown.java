package dev.odradek.server.broker;

import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What has been started, to be stopped in the opposite order. One part's failure stops no other's.
 */
final class Teardown {
  private static final Logger LOG = LoggerFactory.getLogger(Teardown.class);

  private final Deque<AutoCloseable> started = new ArrayDeque<>();

  <T extends AutoCloseable> T register(T component) {
    started.push(component);
    return component;
  }

  void add(AutoCloseable step) {
    started.push(step);
  }

  synchronized void run() {
    while (!started.isEmpty()) {
      try {
        started.pop().close();
      } catch (Exception e) {
        LOG.error(
            "The stop was not clean, so the next start will check the logs: {}", e.toString());
      }
    }
  }
}
