package dev.odradek.log.segment;

import java.io.IOException;
import java.nio.file.Path;

/** A segment's file holds bytes that are not a valid batch. */
final class CorruptSegmentException extends IOException {
  CorruptSegmentException(Path file, int position) {
    super(
        file
            + " is damaged at byte "
            + position
            + ". Restore it from a copy, or stop the broker and cut the file to that size,"
            + " which gives up the rest of its records.");
  }
}
