package dev.odradek.integration.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.everyclient.IsolatedJavaClient;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs the testkit's packaged jar on a class path that has older versions of its libraries in front
 * of it.
 */
@Tag("slow")
class ClassPathTest {
  private static final String WARNING = "The config 'num.io.threads' has no effect";

  private static String locationOf(Class<?> type) {
    URL location = type.getProtectionDomain().getCodeSource().getLocation();
    return Path.of(URI.create(location.toString())).toString();
  }

  private static String run(List<String> libraries, String... codecs) throws IOException {
    List<String> path = new ArrayList<>(libraries);
    path.add(locationOf(TestkitUserProgram.class));
    path.add(locationOf(IsolatedJavaClient.class));
    path.add(System.getProperty("testkit.jar"));
    var command =
        new ProcessBuilder(
            System.getProperty("java.home") + "/bin/java",
            "-XX:TieredStopAtLevel=1",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-cp",
            String.join(File.pathSeparator, path),
            TestkitUserProgram.class.getName());
    command.command().addAll(List.of(codecs));
    try (var script = new ChildProcess(command)) {
      assertThat(script.exitCode()).as(script.output()).isZero();
      return script.output();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "0.9.0.1, lz4-1.2.0, gzip snappy lz4",
    "0.11.0.3, lz4-1.3.0, gzip snappy lz4",
    "2.8.2, , gzip snappy lz4 zstd",
    "4.4.0, , gzip snappy lz4 zstd"
  })
  void itWorksBesideAnyClientKafkasServerOldNettyAndOldJackson(
      String version, String lz4, String codecs) throws IOException {
    String output =
        run(
            List.of(
                "../compat-tests/target/java-clients/kafka-clients-" + version + ".jar",
                "../compat-tests/target/java-clients/" + lz4 + ".jar",
                "target/old-libraries/*",
                "../tools/target/lib/*"),
            codecs.split(" "));

    assertThat(output)
        .contains("Stored " + List.of(codecs.split(" ")))
        .containsPattern("WARN dev.odradek.* - " + WARNING);
  }

  @Test
  void itNeedsNoOtherJar() throws IOException {
    assertThat(run(List.of())).contains("Stored []", "WARNING: " + WARNING).doesNotContain("SLF4J");
  }

  @Test
  void itPutsNoLibraryOnTheClassPath() throws IOException {
    try (var jar = new JarFile(System.getProperty("testkit.jar"))) {
      assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName))
          .noneMatch(name -> name.startsWith("META-INF/services/"))
          .filteredOn(name -> !name.startsWith("META-INF/") && !name.equals("module-info.class"))
          .allMatch(name -> name.startsWith("dev/odradek/testkit/"));
    }
  }
}
