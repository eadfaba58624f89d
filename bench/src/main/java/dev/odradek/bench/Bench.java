package dev.odradek.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;

/**
 * The command line of {@code bench/run}. The brokers alternate in each round, so that drift in the
 * machine's speed affects all of them.
 */
public final class Bench {
  static final Path WORK_DIR = Path.of("bench/target/work").toAbsolutePath();
  private static final List<String> PRODUCTS = List.of("Odradek", "Apache Kafka");

  /** One round, run in an empty directory. It returns the figures of each column. */
  private interface Round {
    List<Map<Measure, Double>> run(Path directory) throws IOException, InterruptedException;
  }

  /** One broker's part of a round. */
  interface TargetRun {
    Map<Measure, Double> run(BenchTarget target, Path directory)
        throws IOException, InterruptedException;
  }

  private record Study(List<String> columns, Round round) {
    static Study ofBoth(TargetRun targetRun) {
      return new Study(
          PRODUCTS,
          directory ->
              List.of(
                  targetRun.run(BenchTarget.ODRADEK, directory),
                  targetRun.run(BenchTarget.APACHE_KAFKA, clearWorkDir())));
    }
  }

  private static final Map<String, Study> STUDIES =
      new TreeMap<>(
          Map.of(
              "big-logs",
              Study.ofBoth(BigLogsStudy::of),
              "container",
              Study.ofBoth(ContainerStudy::of),
              "failover",
              Study.ofBoth(FailoverStudy::of),
              "groups",
              Study.ofBoth(LargeGroupStudy::of),
              "growth",
              new Study(List.of("Ten times", "Usual"), GrowthStudy::of),
              "metrics",
              new Study(List.of("With metrics", "Without"), MetricsCostStudy::of),
              "neighbours",
              new Study(List.of("Beside it", "Alone"), NeighboursStudy::of),
              "reset",
              new Study(List.of("Three brokers", "One broker"), ResetStudy::of),
              "testkit",
              Study.ofBoth(TestkitStudy::of),
              "tls",
              Study.ofBoth(TlsStudy::of)));

  private Bench() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(List.of(arguments));
    int rounds =
        !words.isEmpty() && words.get(words.size() - 1).matches("[1-9]\\d?")
            ? Integer.parseInt(words.remove(words.size() - 1))
            : 3;
    Study study = words.size() == 1 ? STUDIES.get(words.get(0)) : null;
    boolean isAlone = words.remove("--alone");
    if (study != null) {
      System.out.println(runRounds(study, rounds).withRatios());
    } else if (words.equals(List.of("loops"))) {
      org.openjdk.jmh.Main.main(new String[] {HotLoops.class.getName()});
    } else if (Suite.NAMES.containsAll(words)) {
      var suite = new Suite(words.isEmpty() ? Suite.NAMES : words, rounds, isAlone);
      Results results = runRounds(new Study(suite.columns(), directory -> suite.round()), rounds);
      System.out.println("\n" + (isAlone ? results.withRatios() : results.withGoals()));
      if (!isAlone) {
        System.out.println(
            "The chart is in "
                + Files.writeString(WORK_DIR.resolveSibling("speed.svg"), Chart.of(results)));
      }
    } else {
      boolean isAsked = words.equals(List.of("--help"));
      (isAsked ? System.out : System.err)
          .printf(
              "Usage: bench/run [--alone] [WORKLOAD...] [ROUNDS]%n       bench/run STUDY [ROUNDS]%n       bench/run loops%nWorkloads, by default all: %s%nStudies: %s%n",
              String.join(" ", Suite.NAMES), String.join(" ", STUDIES.keySet()));
      System.exit(isAsked ? 0 : 2);
    }
  }

  private static Results runRounds(Study study, int rounds)
      throws IOException, InterruptedException {
    List<List<Map<Measure, Double>>> played = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      played.add(study.round.run(clearWorkDir()));
      System.err.println("Round " + (round + 1) + ": " + played.get(round));
    }
    clearWorkDir();
    return new Results(study.columns, played);
  }

  static Path clearWorkDir() throws IOException, InterruptedException {
    run(new ProcessBuilder("rm", "-rf", WORK_DIR.toString()));
    flushPageCache();
    return Files.createDirectories(WORK_DIR);
  }

  /** Writes out the dirty pages that one step left, so that they do not slow the next. */
  static void flushPageCache() throws IOException, InterruptedException {
    run(new ProcessBuilder("sync"));
  }

  static double number(String pattern, String text) throws IOException {
    Matcher found = Pattern.compile(pattern).matcher(text);
    if (!found.find()) {
      throw new IOException("No figure like " + pattern + " in:\n" + text);
    }
    return Double.parseDouble(found.group(1));
  }

  static void expect(long expected, long found, String things) throws IOException {
    if (found != expected) {
      throw new IOException("Found %d %s, and not %d".formatted(found, things, expected));
    }
  }

  static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** Runs a command to its end, and returns what it printed. */
  static String run(ProcessBuilder command) throws IOException, InterruptedException {
    Process process = command.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(command.command().get(0) + " failed:\n" + output);
    }
    return output;
  }

  static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
