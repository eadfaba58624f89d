package dev.odradek.codegen;

import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A range of versions, both ends included. It is empty when {@code lowest > highest}. */
record Versions(int lowest, int highest) {
  static final Versions NONE = new Versions(0, -1);

  /** Parses a schema's {@code none}, {@code 3}, {@code 3+} or {@code 3-5}. */
  static Versions parse(@Nullable Object range) {
    if (range == null || range.equals("none")) {
      return NONE;
    }
    String text = range.toString();
    if (text.endsWith("+")) {
      return new Versions(Integer.parseInt(text.replace("+", "")), Short.MAX_VALUE);
    }
    String[] ends = text.split("-", -1);
    return new Versions(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]));
  }

  boolean isEmpty() {
    return lowest > highest;
  }

  Versions intersection(Versions other) {
    return new Versions(Math.max(lowest, other.lowest), Math.min(highest, other.highest));
  }

  /**
   * Returns a Java condition that is true if {@code version} is in this range, given that it is in
   * {@code known}.
   */
  String condition(Versions known) {
    if (intersection(known).isEmpty()) {
      return "false";
    }
    var bounds = new StringJoiner(" && ").setEmptyValue("true");
    if (lowest > known.lowest) {
      bounds.add("version >= " + lowest);
    }
    if (highest < known.highest) {
      bounds.add("version <= " + highest);
    }
    return bounds.toString();
  }
}
