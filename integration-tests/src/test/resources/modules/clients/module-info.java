module clients {
  requires dev.odradek.testkit;
  requires kafka.clients;
}
