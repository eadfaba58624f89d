package dev.odradek.bench;

/** A progress bar on standard error. In a terminal it stays on one line. */
final class ProgressBar {
  private static final int WIDTH = 30;

  private final int steps;
  private final long startNs = System.nanoTime();
  private int done;

  ProgressBar(int steps) {
    this.steps = steps;
  }

  @SuppressWarnings("SystemConsoleNull") // At worst, redirected output gets carriage returns.
  void step(String doing) {
    int filled = WIDTH * done++ / steps;
    System.err.printf(
        "[%s%s] %4d s  %-30s%s",
        "#".repeat(filled),
        ".".repeat(WIDTH - filled),
        (System.nanoTime() - startNs) / 1_000_000_000,
        doing,
        System.console() == null ? "\n" : "\r");
  }
}
