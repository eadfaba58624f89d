/**
 * The build adds this descriptor to the finished jar. It is not among the other sources, because
 * the engine is compiled against the broker's classes, which are no modules.
 */
module dev.odradek.testkit {
  requires static org.jspecify;
  requires static org.junit.jupiter.api;
  requires static org.junit.platform.commons;

  // The broker and its libraries are in an unnamed module, which cannot require anything itself.
  requires java.logging;
  requires java.management;
  requires java.naming;
  requires java.security.sasl;
  requires jdk.management;
  requires jdk.unsupported;

  exports dev.odradek.testkit;

  // JUnit constructs the extension behind @WithCluster, which is not public.
  opens dev.odradek.testkit to
      org.junit.platform.commons;
}
