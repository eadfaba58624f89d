package dev.odradek.compat.process;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.ChildProcess;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** A test of Odradek as a process, started by its scripts. */
@Tag("own-broker")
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

  /** Starts a broker, and makes it the one that connections go to. */
  ChildProcess serve(ProcessBuilder command) {
    ChildProcess broker = start(command);
    address = broker.awaitAddress();
    return broker;
  }

  ChildProcess serve() {
    return serve(command("odradek --port 0"));
  }
}
