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
record Listed(String words, Pattern pattern, boolean isHarmless) {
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
          all.add(
              new Listed(
                  words, Pattern.compile(line.substring(2), Pattern.DOTALL), line.startsWith("=")));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return all;
  }

  static Optional<Listed> find(String difference) {
    return ALL.stream().filter(each -> each.pattern.matcher(difference).matches()).findFirst();
  }

  /** Whether both brokers still hold the same after it. */
  static boolean isHarmless(String difference) {
    return find(difference).filter(each -> each.isHarmless).isPresent();
  }
}
