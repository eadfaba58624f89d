package dev.odradek.coordinator.membership;

import org.jspecify.annotations.Nullable;

/** Estimates of what a client's text takes on the heap. */
public final class HeapSizes {
  private static final int STRING_BYTES = 48;

  private HeapSizes() {}

  /** A character takes two bytes unless all of its string is Latin-1. */
  public static long of(@Nullable String text) {
    return text == null || text.isEmpty() ? 0 : STRING_BYTES + 2L * text.length();
  }
}
