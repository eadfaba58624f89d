package dev.odradek.compat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The class path of some of Apache Kafka's own programs, such as its broker, Connect or old tools.
 * Maven resolves it.
 */
public record ApacheKafkaJars(String classPath) {
  /**
   * Resolves a class path. The flags choose a profile of {@code apache/pom.xml} and its versions.
   */
  public static ApacheKafkaJars fetch(String... flags) throws IOException {
    Path file = Files.createTempFile("apache", ".classpath");
    var maven =
        new ProcessBuilder(
            "mvn",
            "-B",
            "-f",
            ChildProcess.ROOT.resolve("compat-tests/apache/pom.xml").toString(),
            "dependency:build-classpath",
            "-Dmdep.outputFile=" + file);
    maven.command().addAll(List.of(flags));
    try (var script = new ChildProcess(maven)) {
      script.succeed();
      return new ApacheKafkaJars(Files.readString(file));
    } finally {
      Files.delete(file);
    }
  }

  public ChildProcess java(String... arguments) {
    return ChildProcess.java(classPath, arguments);
  }
}
