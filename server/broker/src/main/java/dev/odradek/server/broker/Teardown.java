package dev.odradek.server.broker;

import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A stack of started components, which are closed in the reverse order. If one fails to close, the
 * rest are still closed.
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
