package example;

import dev.odradek.testkit.EmbeddedCluster;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.util.Map;

public class KafkaResource implements QuarkusTestResourceLifecycleManager {
  private EmbeddedCluster kafka;

  @Override
  public Map<String, String> start() {
    kafka = EmbeddedCluster.builder().topic("orders", 1).topic("receipts", 1).start();
    return Map.of("kafka.bootstrap.servers", kafka.bootstrapServers());
  }

  @Override
  public void inject(TestInjector injector) {
    injector.injectIntoFields(kafka, new TestInjector.MatchesType(EmbeddedCluster.class));
  }

  @Override
  public void stop() {
    kafka.close();
  }
}
