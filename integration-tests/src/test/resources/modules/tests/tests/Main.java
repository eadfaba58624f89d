package tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.WithCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

@WithCluster(topics = "orders")
public final class Main {
  private EmbeddedCluster field;

  @Test
  void theTopicIsThere(EmbeddedCluster kafka) {
    assertEquals(List.of(), kafka.records("orders"));
    assertEquals(kafka, field);
  }

  public static void main(String[] arguments) {
    var request = LauncherDiscoveryRequestBuilder.request().selectors(selectClass(Main.class));
    var listener = new SummaryGeneratingListener();
    LauncherFactory.create().execute(request.build(), listener);
    listener.getSummary().getFailures().forEach(test -> test.getException().printStackTrace());
    System.out.println("Passed " + listener.getSummary().getTestsSucceededCount());
  }
}
