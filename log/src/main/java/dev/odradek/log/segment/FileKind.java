package dev.odradek.log.segment;

import dev.odradek.platform.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The files that are named for an offset. */
public enum FileKind {
  LOG(".log"),
  OFFSET_INDEX(".index"),
  TIME_INDEX(".timeindex"),
  ABORT_INDEX(".txnindex"),
  SUMMARY(".summary"),
  PRODUCER_SNAPSHOT(".snapshot"),
  SWAP(".swap");

  private static final int DIGITS = 20;

  private final String suffix;

  FileKind(String suffix) {
    this.suffix = suffix;
  }

  public Path in(Path folder, long offset) {
    String digits = Long.toString(offset);
    return folder.resolve("0".repeat(DIGITS - digits.length()) + digits + suffix);
  }

  public boolean isOf(Path file) {
    String name = String.valueOf(file.getFileName());
    return name.length() == DIGITS + suffix.length()
        && name.endsWith(suffix)
        && name.chars().limit(DIGITS).allMatch(Character::isDigit);
  }

  /** The offsets that name the files of this kind, in the order of {@code files}. */
  public List<Long> offsetsAmong(List<Path> files) {
    return files.stream()
        .filter(this::isOf)
        .map(file -> Long.parseLong(String.valueOf(file.getFileName()), 0, DIGITS, 10))
        .toList();
  }

  /** The summary goes first, so that it never vouches for another segment of this name. */
  static void deleteSegment(Disk disk, Path folder, long baseOffset) throws IOException {
    for (FileKind kind :
        List.of(SUMMARY, PRODUCER_SNAPSHOT, OFFSET_INDEX, TIME_INDEX, ABORT_INDEX, LOG)) {
      disk.delete(kind.in(folder, baseOffset));
    }
  }
}
