package dev.odradek.bench;

import java.util.Locale;

/** Draws how many times better each figure is, as SVG bars on a logarithmic scale. */
final class Chart {
  private static final int ROW = 22;
  private static final int PAR_X = 350;
  private static final int DOUBLING_X = 52;

  private Chart() {}

  static String of(Results results) {
    int height = ROW * (results.measures().size() + 2);
    var svg =
        new StringBuilder(
            """
            <svg xmlns="http://www.w3.org/2000/svg" width="860" height="%d" font-family="system-ui, sans-serif" font-size="12.5" fill="#1b1f2a">
            <rect width="100%%" height="100%%" rx="8" fill="#fff"/>
            <text x="%d" y="20" font-weight="600">Times better than Apache Kafka 4.4, on a logarithmic scale</text>
            <rect x="%2$d" y="28" width="1" height="%d"/>
            """
                .formatted(height, PAR_X, height - 36));
    int y = ROW + 10;
    for (Measure measure : results.measures()) {
      double times = results.timesBetter(measure);
      long length = Math.round(DOUBLING_X * Math.log(times) / Math.log(2));
      svg.append(
          String.format(
              Locale.ROOT,
              """
              <text x="%d" y="%d" text-anchor="end">%s</text>
              <rect x="%d" y="%d" width="%d" height="15" fill="#6d5ae6"/>
              <text x="%d" y="%2$d"><tspan font-weight="600">%.1f×</tspan> <tspan fill="#5f687a">%s against %s</tspan></text>
              """,
              PAR_X - 20,
              y + 12,
              measure.title,
              PAR_X + Math.min(0, length),
              y,
              Math.abs(length),
              PAR_X + Math.max(0, length) + 8,
              times,
              results.median(0, measure),
              results.median(1, measure)));
      y += ROW;
    }
    return svg.append("</svg>\n").toString();
  }
}
