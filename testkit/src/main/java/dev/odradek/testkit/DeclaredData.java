package dev.odradek.testkit;

import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Passes the topics and seeds of a {@link WithCluster} to a builder. */
final class DeclaredData {
  /** Matches a declaration's name if the end or a config follows it, and so no partition count. */
  private static final Pattern NAME_WITHOUT_PARTITIONS = Pattern.compile("^[^:]*(?=$|:[^:]*=)");

  private DeclaredData() {}

  static void addTo(EmbeddedCluster.Builder builder, WithCluster annotation) {
    for (String topic : annotation.topics()) {
      builder.topic(
          NAME_WITHOUT_PARTITIONS.matcher(topic).replaceFirst("$0:" + annotation.partitions()));
    }
    for (String seed : annotation.seeds()) {
      builder.seed(locate(seed));
    }
  }

  private static Path locate(String seed) {
    Path path = Path.of(seed);
    URL resource =
        Thread.currentThread().getContextClassLoader().getResource(seed.replaceFirst("^/", ""));
    if (Files.exists(path) || resource == null) {
      return path;
    }
    if (!resource.getProtocol().equals("file")) {
      throw new IllegalArgumentException(
          "The seed " + resource + " is in a jar. Put it among the test's own resources.");
    }
    return Path.of(URI.create(resource.toString()));
  }
}
