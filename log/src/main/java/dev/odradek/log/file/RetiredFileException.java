package dev.odradek.log.file;

import java.io.IOException;
import java.nio.file.Path;

/** The file left the log between being looked up and being used. A fresh lookup will not see it. */
public final class RetiredFileException extends IOException {
  RetiredFileException(Path file) {
    super(file + " is no longer part of its log");
  }
}
