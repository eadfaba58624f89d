package dev.odradek.metadata.cluster;

import java.util.regex.Pattern;

/** The rules for topic names. They also make a name safe to use as a directory name. */
public final class TopicName {
  public static final int MAX_LENGTH = 249;
  private static final Pattern LEGAL = Pattern.compile("[A-Za-z0-9._-]{1," + MAX_LENGTH + "}");

  private TopicName() {}

  public static boolean isLegal(String name) {
    return LEGAL.matcher(name).matches() && !name.equals(".") && !name.equals("..");
  }

  /**
   * Returns the form that no two topics may share, because metric names do not tell a dot from an
   * underscore.
   */
  public static String collisionForm(String name) {
    return name.replace('.', '_');
  }
}
