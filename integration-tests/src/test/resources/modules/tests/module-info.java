module tests {
  requires dev.odradek.testkit;
  requires org.junit.jupiter.api;
  requires org.junit.platform.launcher;

  opens tests to
      org.junit.platform.commons;
}
