package dev.odradek.compat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Some of Apache Kafka's own programs, as Maven fetches them. */
public record Apache(String classPath) {
  /** The flags choose a profile of {@code apache/pom.xml}, and its versions. */
  public static Apache fetch(String... flags) throws IOException {
    Path file = Files.createTempFile("apache", ".classpath");
    var maven =
        new ProcessBuilder(
            "mvn",
            "-B",
            "-f",
            Script.ROOT.resolve("compat-tests/apache/pom.xml").toString(),
            "dependency:build-classpath",
            "-Dmdep.outputFile=" + file);
    maven.command().addAll(List.of(flags));
    try (var script = new Script(maven)) {
      script.succeed();
      return new Apache(Files.readString(file));
    } finally {
      Files.delete(file);
    }
  }

  public Script java(String... arguments) {
    return Script.java(classPath, arguments);
  }
}
