package clients;

import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.TopicRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

public final class Main {
  private static final String[] LIBRARIES = {
    "com.fasterxml.jackson.core.JsonFactory",
    "com.github.luben.zstd.Zstd",
    "io.netty.buffer.ByteBuf"
  };

  public static void main(String[] codecs) throws Exception {
    var builder = EmbeddedCluster.builder().topic("orders", 1).setting("num.io.threads", "8");
    try (var kafka = builder.start()) {
      for (String codec : codecs) {
        var settings = kafka.clientSettings();
        settings.put("compression.type", codec);
        var text = new StringSerializer();
        try (var producer = new KafkaProducer<>(settings, text, text)) {
          producer.send(new ProducerRecord<>("orders", codec)).get();
        }
      }
      System.out.println(
          "Stored " + kafka.records("orders").stream().map(TopicRecord::valueText).toList());
      ClassLoader broker = kafka.getClass().getClassLoader();
      for (String name : LIBRARIES) {
        if (broker.loadClass(name).getClassLoader() != broker) {
          throw new AssertionError("The broker uses the user's " + name);
        }
      }
    }
  }
}
