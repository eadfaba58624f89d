package dev.odradek.metadata.admin;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;

import java.util.regex.Pattern;

/** What a topic may be called. The rules also keep its folder's name safe. */
public final class TopicName {
  public static final int MAX_LENGTH = 249;
  private static final Pattern LEGAL = Pattern.compile("[A-Za-z0-9._-]{1," + MAX_LENGTH + "}");

  private TopicName() {}

  public static boolean isLegal(String name) {
    return LEGAL.matcher(name).matches() && !name.equals(".") && !name.equals("..");
  }

  public static void check(String name) throws Refusal {
    if (!isLegal(name)) {
      throw new Refusal(
          INVALID_TOPIC_EXCEPTION,
          "Topic name %s is invalid: it must be 1 to %d ASCII letters, digits, '.', '_' or '-', and not '.' or '..'."
              .formatted(quote(name), MAX_LENGTH));
    }
  }

  /** Metrics do not tell a dot from an underscore, so no two topics may share this form. */
  static String collisionForm(String name) {
    return name.replace('.', '_');
  }
}
