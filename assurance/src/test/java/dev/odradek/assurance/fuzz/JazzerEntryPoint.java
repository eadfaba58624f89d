package dev.odradek.assurance.fuzz;

import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The methods that Jazzer calls, in the JVM that {@link FuzzTest} starts for it. */
public final class JazzerEntryPoint {
  private static FuzzTarget target;

  private JazzerEntryPoint() {}

  public static void fuzzerInitialize(String[] nameAndDir) throws Exception {
    Logger.getLogger("").getHandlers()[0].setLevel(Level.OFF);
    target = FuzzTarget.named(nameAndDir[0], Path.of(nameAndDir[1]));
  }

  public static void fuzzerTestOneInput(byte[] input) throws Exception {
    if (input.length >= 2) {
      target.run(input);
    }
  }

  public static void fuzzerTearDown() {
    target.close();
  }
}
