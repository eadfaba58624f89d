package dev.odradek.assurance.differential;

import dev.odradek.compat.ChildProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A difference from Apache Kafka that is intended: a pattern from {@code listed-differences.txt},
 * with the phrase from the docs that gives its reason.
 */
record KnownDifference(String docsPhrase, Pattern pattern, Pattern history, boolean isHarmless) {
  private static final String IN_LAST_EXCHANGE = "[^\\n]*(\\n[^\\n]*){1,3}\\z";

  static final List<KnownDifference> ALL = read();

  private static List<KnownDifference> read() {
    List<KnownDifference> all = new ArrayList<>();
    String docsPhrase = "";
    try {
      for (String line :
          Files.readAllLines(
              ChildProcess.ROOT.resolve("assurance/src/test/resources/listed-differences.txt"))) {
        if (line.startsWith("> ")) {
          docsPhrase = line.substring(2);
        } else if (line.startsWith("= ") || line.startsWith("! ")) {
          String[] patterns = line.substring(2).split(" AFTER ", 2);
          all.add(
              new KnownDifference(
                  docsPhrase,
                  Pattern.compile(patterns[0], Pattern.DOTALL),
                  Pattern.compile(
                      patterns.length == 1 ? "" : patterns[1].replace("…", IN_LAST_EXCHANGE),
                      Pattern.DOTALL),
                  line.startsWith("=")));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return all;
  }

  static Optional<KnownDifference> find(String difference, CharSequence transcript) {
    return ALL.stream()
        .filter(each -> each.pattern.matcher(difference).matches())
        .filter(each -> each.history.matcher(transcript).find())
        .findFirst();
  }
}
