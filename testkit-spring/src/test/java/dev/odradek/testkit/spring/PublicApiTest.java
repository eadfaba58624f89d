package dev.odradek.testkit.spring;

import dev.odradek.platform.ReleasedSurface;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class PublicApiTest {
  @Test
  void everyReleasedTypeAndMethodIsStillThere() throws IOException {
    ReleasedSurface.assertKept("api.txt", ReleasedSurface.publicApiOfPackage(EmbeddedKafka.class));
  }
}
