package dev.odradek.integration.testkit;

import dev.odradek.compat.everyclient.IsolatedJavaClient;
import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.TopicRecord;
import java.util.List;

/**
 * A program that uses the testkit as a user's test would, to be run in its own JVM. It produces
 * with each codec that it is given, and prints what was stored.
 */
public final class TestkitUserProgram {
  private TestkitUserProgram() {}

  public static void main(String[] codecs) throws Exception {
    var builder =
        EmbeddedCluster.builder().brokers(2).topic("orders", 1).setting("num.io.threads", "8");
    try (EmbeddedCluster kafka = builder.start()) {
      for (String codec : codecs) {
        new IsolatedJavaClient()
            .produce(kafka.bootstrapServers(), "orders", codec, List.of("codec=" + codec));
      }
      System.out.println(
          "Stored " + kafka.records("orders").stream().map(TopicRecord::valueText).toList());
    }
  }
}
