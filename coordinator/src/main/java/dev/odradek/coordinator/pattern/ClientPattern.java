package dev.odradek.coordinator.pattern;

import static java.util.Objects.requireNonNullElse;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.function.Predicate;
import java.util.regex.Matcher;

/**
 * RE2/J matches in linear time, but it unrolls counted repeats and recurses into groups without
 * limit.
 */
public final class ClientPattern {
  private static final int MAX_UNROLLED_LENGTH = 100_000;
  private static final int MAX_GROUPS = 500;

  /** A repeat, with what shows that it may apply to more than one character. */
  private static final java.util.regex.Pattern COUNTED_REPEAT =
      java.util.regex.Pattern.compile("(\\)|\\\\E)?\\{(\\d{1,4})(?:,(\\d{1,4})?)?}");

  private ClientPattern() {}

  /** The test is of a whole name. Throws {@link IllegalArgumentException} with the reason. */
  public static Predicate<String> compile(String text) {
    if (unrolledLength(text) > MAX_UNROLLED_LENGTH
        || text.chars().filter(each -> each == '(').count() > MAX_GROUPS) {
      throw new IllegalArgumentException(
          "it may have %d groups, and %d characters once its repeats are written out"
              .formatted(MAX_GROUPS, MAX_UNROLLED_LENGTH));
    }
    try {
      return Pattern.compile(text)::matches;
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(e.getDescription(), e);
    }
  }

  /** At most: it takes every repeated group to hold all the rest. */
  private static double unrolledLength(String text) {
    double length = text.length();
    double copies = 1;
    for (Matcher repeat = COUNTED_REPEAT.matcher(text); repeat.find(); ) {
      int count = Integer.parseInt(requireNonNullElse(repeat.group(3), repeat.group(2)));
      if (repeat.group(1) == null) {
        length += count;
      } else {
        copies *= Math.max(1, count);
      }
    }
    return length * copies;
  }
}
