package dev.odradek.server.seed;

import java.nio.file.Path;
import java.util.List;

/**
 * What a start is asked to put into the cluster.
 *
 * @param topics of two that have the same name, the first counts
 * @param seeds the seed files and folders, in the order in which they are written
 */
public record StartupData(List<DeclaredTopic> topics, List<Path> seeds) {
  public static final StartupData NONE = new StartupData(List.of(), List.of());

  public boolean isEmpty() {
    return topics.isEmpty() && seeds.isEmpty();
  }
}
