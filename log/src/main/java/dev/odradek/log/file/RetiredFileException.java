package dev.odradek.log.file;

import java.io.IOException;
import java.nio.file.Path;

/**
 * A file's segment was deleted or replaced after a reader had looked it up. The read can be retried
 * on a newer view of the log.
 */
public final class RetiredFileException extends IOException {
  RetiredFileException(Path file) {
    super(file + " is no longer part of its log");
  }
}
