module bare {
  requires dev.odradek.testkit;
}
