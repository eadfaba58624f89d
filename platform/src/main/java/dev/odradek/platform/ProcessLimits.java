package dev.odradek.platform;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/** The limits that the operating system sets on this process. */
public final class ProcessLimits {
  private static final Path LINUX_LIMITS = Path.of("/proc/self/limits");
  private static final String OPEN_FILES = "Max open files";

  private ProcessLimits() {}

  /**
   * Returns how many files and sockets the process may have open, which is what {@code ulimit -n}
   * sets.
   */
  public static int maxFileDescriptors() {
    try {
      // The management classes are slow to load, so they are used only where this file is absent.
      for (String line : Files.readAllLines(LINUX_LIMITS)) {
        if (line.startsWith(OPEN_FILES)) {
          String limits = line.substring(OPEN_FILES.length()).strip();
          return Integer.parseInt(limits.substring(0, limits.indexOf(' ')));
        }
      }
      return Integer.MAX_VALUE;
    } catch (NumberFormatException unlimited) {
      return Integer.MAX_VALUE;
    } catch (IOException notLinux) {
      return maxFileDescriptorsFromMxBean();
    }
  }

  private static int maxFileDescriptorsFromMxBean() {
    long limit =
        ModuleLayer.boot().findModule("jdk.management").isPresent()
                && ManagementFactory.getOperatingSystemMXBean()
                    instanceof UnixOperatingSystemMXBean unix
            ? unix.getMaxFileDescriptorCount()
            : -1;
    return limit > 0 ? (int) Math.min(limit, Integer.MAX_VALUE) : Integer.MAX_VALUE;
  }
}
