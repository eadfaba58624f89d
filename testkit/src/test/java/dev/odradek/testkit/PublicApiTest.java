package dev.odradek.testkit;

import dev.odradek.platform.Released;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class PublicApiTest {
  @Test
  void everyReleasedTypeAndMethodIsStillThere() throws IOException {
    Released.assertKept("api.txt", Released.apiAround(EmbeddedCluster.class));
  }
}
