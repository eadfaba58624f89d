package dev.odradek.platform;

import org.jspecify.annotations.Nullable;

/** Makes text that a user chose safe to put in a log line or a message. */
public final class Sanitizer {
  private static final int MAX_CHARACTERS = 300;

  private Sanitizer() {}

  /** Quotes and shortens {@code text}, and escapes whatever could forge a line or move a cursor. */
  public static String quote(@Nullable String text) {
    if (text == null) {
      return "null";
    }
    var quoted = new StringBuilder("'");
    text.codePoints().limit(MAX_CHARACTERS).forEach(character -> append(quoted, character));
    boolean shortened = text.codePointCount(0, text.length()) > MAX_CHARACTERS;
    return quoted.append(shortened ? "...'" : "'").toString();
  }

  private static void append(StringBuilder quoted, int character) {
    switch (Character.getType(character)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          quoted.append("\\u%04x".formatted(character));
      default -> quoted.appendCodePoint(character);
    }
  }
}
