package dev.odradek.assurance.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs Jazzer on each target for {@code -Dseconds}. The corpus, the log and any findings stay in
 * {@code target/fuzz}.
 */
class FuzzTest {
  private static final int SECONDS = Integer.getInteger("seconds", 600);

  @TempDir Path scratch;

  static List<String> targets() {
    return List.of(System.getProperty("targets", String.join(",", FuzzTarget.NAMES)).split(","));
  }

  @ParameterizedTest
  @MethodSource("targets")
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void findsNothing(String name) throws Exception {
    Path dir = Path.of("target/fuzz", name).toAbsolutePath();
    Path corpus = Files.createDirectories(dir.resolve("corpus"));
    try (FuzzTarget target = FuzzTarget.named(name, scratch.resolve("seeding"))) {
      for (byte[] seed : target.seeds()) {
        Files.write(corpus.resolve("seed-" + Arrays.hashCode(seed)), seed);
      }
    }
    try (var jazzer =
        ChildProcess.java(
            System.getProperty("java.class.path"),
            "-XX:TieredStopAtLevel=4",
            "-Xmx512m",
            "-Dodradek.root=" + ChildProcess.ROOT,
            // A host that an input names must not be looked up.
            "-Djdk.net.hosts.file="
                + Files.writeString(scratch.resolve("hosts"), "127.0.0.1 localhost\n"),
            "com.code_intelligence.jazzer.Jazzer",
            "--target_class=" + JazzerEntryPoint.class.getName(),
            "--target_args=" + name + " " + scratch.resolve("fuzzing"),
            "--instrumentation_includes=dev.odradek.**",
            "--instrumentation_excludes=dev.odradek.assurance.**:dev.odradek.compat.**:dev.odradek.integration.**:dev.odradek.metadata.config.NameSuggester",
            "--custom_hook_includes=dev.odradek.**",
            "--disabled_hooks=com.code_intelligence.jazzer.sanitizers.ServerSideRequestForgery",
            "--reproducer_path=" + dir,
            "--keep_going=20",
            "-artifact_prefix=" + dir + "/",
            "-max_total_time=" + SECONDS,
            "-max_len=16384",
            "-rss_limit_mb=1500",
            "-timeout=60",
            corpus.toString())) {
      int exitCode = jazzer.process().waitFor();
      Path log = Files.writeString(dir.resolve("jazzer.log"), jazzer.output());
      List<String> lines = jazzer.output().lines().toList();

      assertThat(lines.stream().filter(line -> line.startsWith("== ")))
          .as("the findings in %s", log)
          .isEmpty();
      assertThat(exitCode).as("the exit code, with the reason in %s", log).isZero();
      System.out.println(
          name
              + ": "
              + lines.stream().filter(line -> line.contains("DONE")).findAny().orElseThrow());
    }
  }
}
