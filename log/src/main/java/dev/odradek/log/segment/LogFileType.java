package dev.odradek.log.segment;

import dev.odradek.platform.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The types of file in a partition's directory whose name is an offset in 20 digits. */
public enum LogFileType {
  LOG(".log"),
  OFFSET_INDEX(".index"),
  TIME_INDEX(".timeindex"),
  TXN_INDEX(".txnindex"),
  SUMMARY(".summary"),
  PRODUCER_SNAPSHOT(".snapshot"),
  SWAP(".swap");

  private static final int DIGITS = 20;

  private final String suffix;

  LogFileType(String suffix) {
    this.suffix = suffix;
  }

  public Path in(Path dir, long offset) {
    String digits = Long.toString(offset);
    return dir.resolve("0".repeat(DIGITS - digits.length()) + digits + suffix);
  }

  public boolean matches(Path file) {
    String name = String.valueOf(file.getFileName());
    return name.length() == DIGITS + suffix.length()
        && name.endsWith(suffix)
        && name.chars().limit(DIGITS).allMatch(Character::isDigit);
  }

  /** Returns the offsets in the names of the files of this type, in the order of {@code files}. */
  public List<Long> offsetsAmong(List<Path> files) {
    return files.stream()
        .filter(this::matches)
        .map(file -> Long.parseLong(String.valueOf(file.getFileName()), 0, DIGITS, 10))
        .toList();
  }

  /**
   * Deletes a segment's files. The summary goes first, so that a crash cannot leave it to describe
   * a later segment of the same name.
   */
  static void deleteSegment(Disk disk, Path dir, long baseOffset) throws IOException {
    for (LogFileType type :
        List.of(SUMMARY, PRODUCER_SNAPSHOT, OFFSET_INDEX, TIME_INDEX, TXN_INDEX, LOG)) {
      disk.delete(type.in(dir, baseOffset));
    }
  }
}
