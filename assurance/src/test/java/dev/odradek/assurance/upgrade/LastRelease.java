package dev.odradek.assurance.upgrade;

import dev.odradek.compat.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Provides a built checkout of the last release. */
final class LastRelease {
  private static final String COMMIT = "8f2feb0";

  private LastRelease() {}

  /**
   * Returns the checkout that {@code -Drelease.dir} names, or else extracts one from git into
   * {@code target}.
   */
  static Path checkout() throws IOException {
    String given = System.getProperty("release.dir");
    Path checkout = Path.of(given == null ? "target/release-" + COMMIT : given).toAbsolutePath();
    if (given == null && !Files.exists(checkout)) {
      // It is extracted under another name first, so that an interrupted run leaves no partial
      // checkout.
      Path unfinished = Files.createDirectories(Path.of(checkout + ".tmp"));
      Path archive = unfinished.resolve("source.tar");
      run(ChildProcess.ROOT, "git", "archive", "--output=" + archive, COMMIT);
      run(unfinished, "tar", "-xf", archive.toString());
      Files.delete(archive);
      Files.move(unfinished, checkout);
    }
    // The script builds the broker on first use.
    run(checkout, checkout.resolve("bin/odradek").toString(), "--version");
    return checkout;
  }

  private static void run(Path dir, String... words) {
    ChildProcess.run(new ProcessBuilder(words).directory(dir.toFile()));
  }
}
