package dev.odradek.metadata.cluster;

import java.util.regex.Pattern;

/** What a topic may be called. The rules also keep its folder's name safe. */
public final class TopicName {
  public static final int MAX_LENGTH = 249;
  private static final Pattern LEGAL = Pattern.compile("[A-Za-z0-9._-]{1," + MAX_LENGTH + "}");

  private TopicName() {}

  public static boolean isLegal(String name) {
    return LEGAL.matcher(name).matches() && !name.equals(".") && !name.equals("..");
  }

  /** Metrics do not tell a dot from an underscore, so no two topics may share this form. */
  public static String collisionForm(String name) {
    return name.replace('.', '_');
  }
}
