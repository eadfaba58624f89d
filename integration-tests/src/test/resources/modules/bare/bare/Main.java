package bare;

import dev.odradek.testkit.EmbeddedCluster;

public final class Main {
  public static void main(String[] arguments) {
    var builder = EmbeddedCluster.builder().brokers(2).topic("orders", 1);
    try (var kafka = builder.tls().user("alice", "secret").setting("num.io.threads", "8").start()) {
      kafka.awaitInSync("orders");
      System.out.println("Stored " + kafka.records("orders"));
    }
  }
}
