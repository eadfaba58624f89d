package dev.odradek.assurance.differential;

import dev.odradek.compat.ChildProcess;
import dev.odradek.protocol.message.ApiKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Counts the requests and differences of a run. For each kind of unknown difference, it writes the
 * first episode's transcript to a file.
 */
final class DifferenceReport {
  private static final Path TRANSCRIPTS =
      ChildProcess.ROOT.resolve("assurance/target/differential");

  private final Set<Map.Entry<ApiKey, Integer>> covered = new HashSet<>();
  private final Map<String, String> examples = new TreeMap<>();
  private final Map<String, Integer> unlisted = new HashMap<>();
  private final Map<String, Integer> listed = new TreeMap<>();
  private int requests;

  void count(ApiKey key, int version) {
    covered.add(Map.entry(key, version));
    requests++;
  }

  int requests() {
    return requests;
  }

  void note(String difference, int episode, CharSequence transcript) throws IOException {
    Optional<KnownDifference> known = KnownDifference.find(difference, transcript);
    if (known.isPresent()) {
      listed.merge(known.get().docsPhrase(), 1, Integer::sum);
      return;
    }
    String kind = difference.replaceAll(" v\\d+ \\(.*?\\)|\\[.*?]|\\{.*}|e\\d+-|\\d+", "");
    if (unlisted.merge(kind, 1, Integer::sum) == 1) {
      String name = episode + "-" + requests + ".txt";
      Files.writeString(Files.createDirectories(TRANSCRIPTS).resolve(name), transcript);
      examples.put(kind, name + " " + difference);
      System.out.println("First × " + examples.get(kind));
    }
  }

  List<String> unlisted() {
    return examples.entrySet().stream()
        .map(each -> unlisted.get(each.getKey()) + "× " + each.getValue())
        .toList();
  }

  List<String> neverSent(VersionScope scope) {
    return scope.compared().entrySet().stream()
        .flatMap(
            api ->
                api.getValue().stream()
                    .filter(version -> !covered.contains(Map.entry(api.getKey(), version)))
                    .map(version -> api.getKey() + " v" + version))
        .toList();
  }

  @Override
  public String toString() {
    return "%d requests in %d versions. Listed differences: %s"
        .formatted(requests, covered.size(), listed);
  }
}
