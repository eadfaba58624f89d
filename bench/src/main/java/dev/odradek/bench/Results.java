package dev.odradek.bench;

import static java.util.stream.Collectors.joining;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The figures of every round, by column, and their tables. */
record Results(List<String> columns, List<List<Map<Measure, Double>>> rounds) {
  Set<Measure> measures() {
    return new TreeSet<>(rounds.get(0).get(0).keySet());
  }

  private DoubleStream figures(int column, Measure measure) {
    return rounds.stream()
        .map(round -> round.get(column).get(measure))
        .filter(Objects::nonNull)
        .mapToDouble(figure -> figure);
  }

  private double ratio(Measure measure) {
    return Bench.median(figures(0, measure)) / Bench.median(figures(1, measure));
  }

  double timesBetter(Measure measure) {
    return measure.isRate() ? ratio(measure) : 1 / ratio(measure);
  }

  String median(int column, Measure measure) {
    return measure.print(Bench.median(figures(column, measure)));
  }

  /** Formats the median and the spread, which is half the range of the figures. */
  private String cell(int column, Measure measure) {
    DoubleSummaryStatistics all = figures(column, measure).summaryStatistics();
    return all.getCount() == 0
        ? ""
        : median(column, measure)
            + (all.getCount() == 1
                ? ""
                : " ±"
                    + Math.round(
                        50 * (all.getMax() - all.getMin()) / Bench.median(figures(column, measure)))
                    + "%");
  }

  String withRatios() {
    return columns.size() == 1
        ? table(List.of(), measure -> List.of())
        : table(
            List.of("Ratio"),
            measure -> List.of(String.format(Locale.ROOT, "%.2f", ratio(measure))));
  }

  String withGoals() {
    return table(
        List.of("Times better", "Goal"),
        measure ->
            List.of(
                String.format(Locale.ROOT, "%.2f", timesBetter(measure)),
                measure.goal + (timesBetter(measure) < measure.goal ? ", missed" : "")));
  }

  private String table(List<String> moreColumns, Function<Measure, List<String>> moreCells) {
    var table = new StringBuilder(row("Median of " + rounds.size(), columns.stream(), moreColumns));
    table.append("|---|").append("--:|".repeat(columns.size() + moreColumns.size())).append('\n');
    for (Measure measure : measures()) {
      table.append(
          row(
              measure.title,
              IntStream.range(0, columns.size()).mapToObj(column -> cell(column, measure)),
              moreCells.apply(measure)));
    }
    return table.toString();
  }

  private static String row(String title, Stream<String> cells, List<String> more) {
    return Stream.concat(cells, more.stream())
        .collect(joining(" | ", "| " + title + " | ", " |\n"));
  }
}
