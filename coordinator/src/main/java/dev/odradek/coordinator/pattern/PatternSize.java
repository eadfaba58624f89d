package dev.odradek.coordinator.pattern;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An upper bound on the size of an RE2 pattern once its counted repeats are expanded.
 *
 * @param branches the steps that consume no character: choices, anchors and the two ends of each
 *     group
 */
record PatternSize(double characters, double branches) {
  private static final PatternSize NOTHING = new PatternSize(0, 0);

  /**
   * Splits a pattern into tokens. A suffix becomes part of the item before it, so a repeat that
   * follows applies to both.
   */
  private static final Pattern TOKEN =
      Pattern.compile(
          """
            \\{ (?<least>\\d{1,9}) (?:,(?<most>\\d{1,9})?)? }
          | (?<suffix> [?*+] | \\(\\?[a-zA-Z-]*+\\) | \\\\Q.*?(?:\\\\E|\\z) )
          | (?<open> \\( (?:\\?[a-zA-Z-]*+:)? )
          | (?<close> \\) )
          | (?<branch> [|^$] | \\\\[AbBz] )
          | \\[ \\^? ]? (?: \\[:\\^?[a-z]++:] | \\\\. | [^]] )*+ ]?
          | \\\\[pPx]\\{ [^}]*+ }?
          | \\\\?.
          """,
          Pattern.COMMENTS | Pattern.DOTALL);

  static PatternSize of(String text) {
    Deque<PatternSize> outerGroups = new ArrayDeque<>();
    PatternSize earlier = NOTHING;
    PatternSize item = NOTHING;
    for (Matcher token = TOKEN.matcher(text); token.find(); ) {
      int length = token.end() - token.start();
      if (token.group("least") != null) {
        item = item.repeated(token.group("least"), token.group("most"));
      } else if (token.group("suffix") != null) {
        item = item.plus(new PatternSize(length, 1));
      } else if (token.group("open") != null) {
        outerGroups.push(earlier.plus(item));
        earlier = new PatternSize(length, 2);
        item = NOTHING;
      } else if (token.group("close") != null && !outerGroups.isEmpty()) {
        item = earlier.plus(item);
        earlier = outerGroups.pop();
      } else {
        earlier = earlier.plus(item);
        item = new PatternSize(length, token.group("branch") == null ? 0 : 1);
      }
    }
    return outerGroups.stream().reduce(earlier.plus(item), PatternSize::plus);
  }

  private PatternSize plus(PatternSize other) {
    return new PatternSize(characters + other.characters, branches + other.branches);
  }

  private PatternSize repeated(String least, @Nullable String most) {
    int required = Integer.parseInt(least);
    int copies = Math.max(1, Math.max(required, Integer.parseInt(requireNonNullElse(most, least))));
    return new PatternSize(characters * copies, branches * copies + Math.max(1, copies - required));
  }
}
