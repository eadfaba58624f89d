package dev.odradek.compat.process;

import dev.odradek.compat.BrokerTest;
import dev.odradek.compat.Script;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** A test of Odradek as a process, started by its scripts. */
@Tag("own-broker")
abstract class ProcessTest extends BrokerTest {
  @TempDir Path folder;
  private String address;

  @Override
  protected String address() {
    return address;
  }

  ProcessBuilder command(String line, Object... more) {
    return Script.command(folder, line, more);
  }

  Script start(ProcessBuilder command) {
    return closeLater(new Script(command));
  }

  /** Starts a broker, and makes it the one that connections go to. */
  Script serve(ProcessBuilder command) {
    Script broker = start(command);
    address = broker.awaitAddress();
    return broker;
  }

  Script serve() {
    return serve(command("odradek --port 0"));
  }
}
