package dev.odradek.server.container;

import dev.odradek.platform.StartupException;
import dev.odradek.server.seed.DeclaredTopic;
import dev.odradek.server.seed.StartupData;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads the variables that stand for {@code --topic} and {@code --seed} in a container. */
public final class SeedVariables {
  private static final String TOPICS = "ODRADEK_TOPICS";
  private static final String SEEDS = "ODRADEK_SEEDS";

  private SeedVariables() {}

  /** Also reads {@link StartupTopics}. It throws {@link StartupException} for a bad declaration. */
  public static StartupData read(Map<String, String> variables) {
    List<DeclaredTopic> topics = new ArrayList<>();
    try {
      entriesOf(variables, TOPICS).forEach(entry -> DeclaredTopic.parse(entry).addTo(topics));
    } catch (IllegalArgumentException e) {
      throw new StartupException(
          "%s: %s Semicolons or line breaks separate the topics.".formatted(TOPICS, e.getMessage()),
          e);
    }
    topics.addAll(StartupTopics.fromEnvironment(variables).declare());
    return new StartupData(topics, entriesOf(variables, SEEDS).map(Path::of).toList());
  }

  /** Commas cannot separate the entries, because a config's value may have them. */
  private static Stream<String> entriesOf(Map<String, String> variables, String name) {
    return Stream.of(variables.getOrDefault(name, "").split(";|\\R"))
        .map(String::strip)
        .filter(entry -> !entry.isEmpty());
  }
}
