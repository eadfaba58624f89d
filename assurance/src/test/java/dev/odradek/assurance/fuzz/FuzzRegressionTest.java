package dev.odradek.assurance.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.odradek.platform.LocalDisk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each fuzz target on its seeds, and on every input that has ever found a bug. Those files are
 * named after the bug.
 */
class FuzzRegressionTest {
  @TempDir Path dir;

  static List<String> targets() {
    return FuzzTarget.NAMES;
  }

  @ParameterizedTest
  @MethodSource("targets")
  void noSeedOrKeptInputBreaksItsParser(String name) throws Exception {
    Path kept = Path.of("src/test/fuzzed", name);
    try (FuzzTarget target = FuzzTarget.named(name, dir)) {
      List<byte[]> seeds = target.seeds();
      assertThat(seeds).isNotEmpty();
      for (byte[] seed : seeds) {
        target.run(seed);
      }
      for (Path file : Files.exists(kept) ? new LocalDisk().list(kept) : List.<Path>of()) {
        assertThatCode(() -> target.run(Files.readAllBytes(file)))
            .as(file.toString())
            .doesNotThrowAnyException();
      }
    }
  }
}
