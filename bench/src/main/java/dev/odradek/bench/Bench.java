package dev.odradek.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;

/** Runs the brokers in turn, so that the machine's moods fall on both, and prints a table. */
public final class Bench {
  private static final Path WORK = Path.of("bench/target/work").toAbsolutePath();

  /** One broker's round, in an empty folder. */
  private interface Workload {
    Map<Measure, Double> run(Contender contender, Path folder)
        throws IOException, InterruptedException;
  }

  private Bench() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Map<String, Workload> named =
        Map.of(
            "big-logs",
            BigLogs::of,
            "container",
            InContainer::of,
            "coordinators",
            Coordination::of,
            "failover",
            Failover::of,
            "testkit",
            InJvm::of,
            "tls",
            OverTls::of);
    boolean isOfMetrics = arguments.length > 0 && arguments[0].equals("metrics");
    boolean isNamed = isOfMetrics || (arguments.length > 0 && named.containsKey(arguments[0]));
    Workload workload = named.getOrDefault(isNamed ? arguments[0] : "", Round::of);
    List<String> rest = List.of(arguments).subList(isNamed ? 1 : 0, arguments.length);
    String rounds = rest.isEmpty() ? "5" : String.join(" ", rest);
    if (!rounds.matches("[1-9]\\d?")) {
      System.err.println(
          "Usage: bench/run [big-logs|container|coordinators|failover|metrics|testkit|tls] [ROUNDS], with 1 to 99 rounds. The default is 5.");
      System.exit(2);
    }
    List<Map<Measure, Double>> odradek = new ArrayList<>();
    List<Map<Measure, Double>> kafka = new ArrayList<>();
    for (int round = 0; round < Integer.parseInt(rounds); round++) {
      clearWork();
      List<Map<Measure, Double>> pair =
          isOfMetrics
              ? MetricsCost.of(WORK)
              : List.of(
                  measure(workload, Contender.ODRADEK), measure(workload, Contender.APACHE_KAFKA));
      odradek.add(pair.get(0));
      kafka.add(pair.get(1));
    }
    System.out.println(
        "| Median of "
            + rounds
            + (isOfMetrics ? " | With metrics | Without" : " | Odradek | Apache Kafka")
            + " | Ratio |\n|---|--:|--:|--:|");
    for (Measure measure : odradek.get(0).keySet()) {
      System.out.println(measure.row(median(odradek, measure), median(kafka, measure)));
    }
  }

  private static Map<Measure, Double> measure(Workload workload, Contender contender)
      throws IOException, InterruptedException {
    clearWork();
    Map<Measure, Double> results = workload.run(contender, Files.createDirectories(WORK));
    clearWork();
    System.err.println(contender + " " + results);
    return results;
  }

  private static void clearWork() throws IOException, InterruptedException {
    run(new ProcessBuilder("rm", "-rf", WORK.toString()));
    sync();
  }

  /** What one step left in the page cache must not slow the next. */
  static void sync() throws IOException, InterruptedException {
    run(new ProcessBuilder("sync"));
  }

  static double number(String pattern, String text) throws IOException {
    Matcher found = Pattern.compile(pattern).matcher(text);
    if (!found.find()) {
      throw new IOException("No figure like " + pattern + " in:\n" + text);
    }
    return Double.parseDouble(found.group(1));
  }

  private static double median(List<Map<Measure, Double>> rounds, Measure measure) {
    return median(rounds.stream().mapToDouble(round -> requireNonNull(round.get(measure))));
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
