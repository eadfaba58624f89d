package dev.odradek.log.segment;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The files that are named for an offset. */
public enum FileKind {
  LOG(".log"),
  OFFSET_INDEX(".index"),
  TIME_INDEX(".timeindex"),
  SUMMARY(".summary"),
  PRODUCER_SNAPSHOT(".snapshot");

  private static final int DIGITS = 20;

  private final String suffix;

  FileKind(String suffix) {
    this.suffix = suffix;
  }

  public Path in(Path folder, long offset) {
    String digits = Long.toString(offset);
    return folder.resolve("0".repeat(DIGITS - digits.length()) + digits + suffix);
  }

  /** The offsets that name the files of this kind, in the order of {@code files}. */
  public List<Long> offsetsAmong(List<Path> files) {
    List<Long> offsets = new ArrayList<>();
    for (Path file : files) {
      String name = String.valueOf(file.getFileName());
      if (name.length() == DIGITS + suffix.length()
          && name.endsWith(suffix)
          && name.chars().limit(DIGITS).allMatch(Character::isDigit)) {
        offsets.add(Long.parseLong(name, 0, DIGITS, 10));
      }
    }
    return offsets;
  }
}
