package dev.odradek.server.console.metrics;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmBufferPoolMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmThreadsMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Writes the {@code /metrics} page: the broker's metrics and the JVM's, in Prometheus's text
 * format.
 */
public final class PrometheusExporter {
  public static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

  private final PrometheusRegistry jvm = new PrometheusRegistry();

  public PrometheusExporter() {
    JvmMemoryMetrics.builder().register(jvm);
    JvmBufferPoolMetrics.builder().register(jvm);
    JvmGarbageCollectorMetrics.builder().register(jvm);
    JvmThreadsMetrics.builder().register(jvm);
    ProcessMetrics.builder().register(jvm);
  }

  public byte[] scrape(BrokerMetrics broker) {
    MetricList all = broker.collect();
    jvm.scrape().forEach(all::add);
    var text = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create().write(text, all.toSnapshots());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toByteArray();
  }
}
