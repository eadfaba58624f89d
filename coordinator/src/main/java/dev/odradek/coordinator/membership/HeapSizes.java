package dev.odradek.coordinator.membership;

import org.jspecify.annotations.Nullable;

/** Estimates the heap that a client's strings take. */
public final class HeapSizes {
  private static final int STRING_BYTES = 48;

  private HeapSizes() {}

  /** Returns an upper bound: a character takes two bytes unless its whole string is Latin-1. */
  public static long of(@Nullable String text) {
    return text == null || text.isEmpty() ? 0 : STRING_BYTES + 2L * text.length();
  }
}
