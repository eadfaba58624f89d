package dev.odradek.coordinator.pattern;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.function.Predicate;

/**
 * Compiles a regular expression that a client sent. RE2/J matches in linear time, but it expands
 * counted repeats in memory and recurses at every branch, both without limit. So the pattern's size
 * is checked first.
 */
public final class ClientPattern {
  private static final int MAX_CHARACTERS = 100_000;
  private static final int MAX_BRANCHES = 2000;

  private ClientPattern() {}

  /**
   * Returns a test that matches a whole name. Throws {@link IllegalArgumentException}, with a
   * message for the client, if the pattern is invalid or too large.
   */
  public static Predicate<String> compile(String text) {
    PatternSize size = PatternSize.of(text);
    if (size.characters() > MAX_CHARACTERS || size.branches() > MAX_BRANCHES) {
      throw new IllegalArgumentException(
          "With its repeats written out, it may have %d characters and %d branches. Use * or + in place of large counts."
              .formatted(MAX_CHARACTERS, MAX_BRANCHES));
    }
    try {
      return Pattern.compile(text)::matches;
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException("It is not valid in RE2: " + e.getDescription() + ".", e);
    }
  }
}
