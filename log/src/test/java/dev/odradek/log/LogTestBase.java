package dev.odradek.log;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty log. */
abstract class LogTestBase {
  static final long SEED = Long.getLong("seed", 1);

  LogFixture fixture;

  @BeforeEach
  void openLog(@TempDir Path root) throws IOException {
    fixture = new LogFixture(root);
  }

  @AfterEach
  void closeLog() {
    fixture.close();
  }
}
