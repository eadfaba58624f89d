package dev.odradek.compat.upgrade;

import dev.odradek.compat.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The last release, as a checkout that has been built. */
final class LastRelease {
  private static final String COMMIT = "8f2feb0";

  private LastRelease() {}

  /** It is taken from git into target/, unless {@code -Drelease.dir} names one. */
  static Path checkout() throws IOException {
    String given = System.getProperty("release.dir");
    Path checkout = Path.of(given == null ? "target/release-" + COMMIT : given).toAbsolutePath();
    if (given == null && !Files.exists(checkout)) {
      // Under another name first, so that a run that is cut short leaves no half of a checkout.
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
