package dev.odradek.server.security.tls;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_PRINCIPAL_MAPPING_RULES;

import dev.odradek.metadata.config.Config;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Maps the subject of a client's certificate to a principal's name, by {@code
 * ssl.principal.mapping.rules}.
 */
public final class SslPrincipalMapper {
  private static final Pattern RULE =
      Pattern.compile(
          "\\G\\s*(?:DEFAULT|RULE:((?:[^\\\\/]++|\\\\.)*+)/((?:[^\\\\/]++|\\\\.)*+)/([LU]?))\\s*(?:,|$)");

  private record Rule(Pattern pattern, String replacement, String letterCase) {
    String apply(String subject) {
      String name = pattern.matcher(subject).replaceAll(replacement);
      return switch (letterCase) {
        case "L" -> name.toLowerCase(Locale.ROOT);
        case "U" -> name.toUpperCase(Locale.ROOT);
        default -> name;
      };
    }
  }

  private final List<Rule> rules = new ArrayList<>();

  public SslPrincipalMapper(Config config) {
    String text = config.get(SSL_PRINCIPAL_MAPPING_RULES);
    Matcher rule = RULE.matcher(text.isEmpty() ? "DEFAULT" : text);
    int end = 0;
    try {
      for (; rule.find(); end = rule.end()) {
        rules.add(
            rule.group(1) == null
                ? new Rule(Pattern.compile("(?s).*"), "$0", "")
                : parseRule(rule));
      }
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw config.invalid(
          SSL_PRINCIPAL_MAPPING_RULES,
          "has a bad pattern or replacement in %s: %s."
              .formatted(quote(rule.group()), quote(e.getMessage())));
    }
    if (end < text.length()) {
      throw config.invalid(
          SSL_PRINCIPAL_MAPPING_RULES,
          "cannot be read from %s on. Write RULE:pattern/replacement/ or DEFAULT, with commas."
              .formatted(quote(text.substring(end))));
    }
  }

  private static Rule parseRule(Matcher rule) {

    return new Rule(
        Pattern.compile(rule.group(1)),
        validateReplacement(rule.group(1), rule.group(2)),
        rule.group(3));
  }

  /**
   * Throws if the replacement refers to a group that the pattern lacks. An empty alternative forces
   * a match, so the mistake shows at the start and not when a client connects.
   */
  private static String validateReplacement(String pattern, String replacement) {
    Matcher anything = Pattern.compile("|" + pattern).matcher("");
    if (anything.find()) {
      anything.appendReplacement(new StringBuilder(), replacement);
    }
    return replacement;
  }

  /** Applies the first rule that matches the whole subject. The result is empty if no rule does. */
  public Optional<String> principalNameOf(String subject) {
    return rules.stream()
        .filter(rule -> rule.pattern.matcher(subject).matches())
        .findFirst()
        .map(rule -> rule.apply(subject));
  }
}
