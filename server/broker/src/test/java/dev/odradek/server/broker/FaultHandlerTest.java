package dev.odradek.server.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.platform.Threads;
import org.junit.jupiter.api.Test;

class FaultHandlerTest {
  @Test
  void anErrorThatEndsAThreadIsAFaultAndAnExceptionInATaskIsNot() {
    var faults = new FaultHandler(1);
    var pool = Threads.pool("test", 1, faults);

    pool.execute(() -> Integer.parseInt("chore"));
    pool.execute(
        () -> {
          throw new NoClassDefFoundError("Gone");
        });
    Threads.shutdownAndAwait(pool);

    assertThat(faults.whenFailed().getNow("")).contains("NoClassDefFoundError");
  }
}
