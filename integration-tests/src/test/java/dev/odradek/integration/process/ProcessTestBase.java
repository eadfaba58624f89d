package dev.odradek.integration.process;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.ChildProcess;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests that start Odradek as a process, through its scripts. */
abstract class ProcessTestBase extends BrokerTestBase {
  @TempDir Path dir;
  private String address;

  @Override
  protected String address() {
    return address;
  }

  ProcessBuilder command(String line, Object... more) {
    return ChildProcess.command(dir, line, more);
  }

  ChildProcess start(ProcessBuilder command) {
    return closeLater(new ChildProcess(command));
  }

  /** Starts a broker, waits until it serves, and directs the test's connections to it. */
  ChildProcess serve(ProcessBuilder command) {
    ChildProcess broker = start(command);
    address = broker.awaitAddress();
    return broker;
  }

  ChildProcess serve() {
    return serve(command("odradek --port 0"));
  }
}
