package dev.odradek.compat.fuzz;

import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Where Jazzer calls in, in a JVM of its own. */
public final class Entrance {
  private static Target target;

  private Entrance() {}

  public static void fuzzerInitialize(String[] nameAndFolder) throws Exception {
    Logger.getLogger("").getHandlers()[0].setLevel(Level.OFF);
    target = Target.named(nameAndFolder[0], Path.of(nameAndFolder[1]));
  }

  public static void fuzzerTestOneInput(byte[] input) throws Exception {
    if (input.length >= 2) {
      target.take(input);
    }
  }

  public static void fuzzerTearDown() {
    target.close();
  }
}
