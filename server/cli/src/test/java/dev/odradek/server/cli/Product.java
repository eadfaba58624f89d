package dev.odradek.server.cli;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The broker's compiled classes, from all of its modules, for the tests of the architecture. */
final class Product {
  private static final Path ROOT = Path.of(System.getProperty("odradek.root"));
  private static final List<Path> MODULES =
      List.of(
              "platform",
              "protocol",
              "log",
              "metadata",
              "replica",
              "coordinator",
              "server/config",
              "server/security",
              "server/network",
              "server/apis",
              "web/http",
              "web/console",
              "server/broker",
              "lab",
              "server/cli")
          .stream()
          .map(ROOT::resolve)
          .toList();

  static final JavaClasses CLASSES =
      new ClassFileImporter()
          .importPaths(MODULES.stream().map(module -> module.resolve("target/classes")).toList());

  private Product() {}

  /**
   * Returns the package-info.java that describes a class's package, once for each module that has
   * one.
   */
  static List<Path> descriptionsOf(String packageName) {
    return MODULES.stream()
        .map(
            module ->
                module.resolve(
                    "src/main/java/" + packageName.replace('.', '/') + "/package-info.java"))
        .filter(Files::exists)
        .toList();
  }
}
