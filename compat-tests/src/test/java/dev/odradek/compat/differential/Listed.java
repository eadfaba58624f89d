package dev.odradek.compat.differential;

import dev.odradek.compat.Script;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The differences that the docs list. Each is a pattern, under words from the docs that give its
 * reason.
 */
record Listed(String words, Pattern pattern, Pattern history, boolean isHarmless) {
  private static final String IN_LAST_EXCHANGE = "[^\\n]*(\\n[^\\n]*){1,3}\\z";

  static final List<Listed> ALL = read();

  private static List<Listed> read() {
    List<Listed> all = new ArrayList<>();
    String words = "";
    try {
      for (String line :
          Files.readAllLines(
              Script.ROOT.resolve("compat-tests/src/test/resources/listed-differences.txt"))) {
        if (line.startsWith("> ")) {
          words = line.substring(2);
        } else if (line.startsWith("= ") || line.startsWith("! ")) {
          String[] patterns = line.substring(2).split(" AFTER ", 2);
          all.add(
              new Listed(
                  words,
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

  static Optional<Listed> find(String difference, CharSequence transcript) {
    return ALL.stream()
        .filter(each -> each.pattern.matcher(difference).matches())
        .filter(each -> each.history.matcher(transcript).find())
        .findFirst();
  }
}
