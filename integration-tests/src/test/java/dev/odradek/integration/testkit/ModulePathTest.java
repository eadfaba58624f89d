package dev.odradek.integration.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import java.io.File;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compiles the modules in {@code src/test/resources/modules} against the testkit's packaged jar,
 * and runs them.
 */
@Tag("slow")
class ModulePathTest {
  private static final String TESTKIT = System.getProperty("testkit.jar");
  private static final String WARNING = "The config 'num.io.threads' has no effect";

  @TempDir private Path dir;

  @Test
  void theModuleExportsOnlyTheApi() {
    ModuleDescriptor module =
        ModuleFinder.of(Path.of(TESTKIT)).find("dev.odradek.testkit").orElseThrow().descriptor();

    assertThat(module.exports())
        .map(ModuleDescriptor.Exports::source)
        .containsExactly("dev.odradek.testkit");
    assertThat(module.provides()).isEmpty();
  }

  @Test
  void aModuleNeedsNoOtherJar() {
    assertThat(run("--module-path", compile("bare", List.of()), "-m", "bare/bare.Main"))
        .contains("Stored []", "WARNING: " + WARNING);
  }

  @Test
  void theModuleRequiresThePlatformModulesThatTheBrokerNeeds() {
    String path = compile("bare", List.of());
    // Before Java 22, the EC keys of tls() need this provider, which a whole JDK always binds.
    String modules = "bare,jdk.crypto.ec";

    assertThat(run("--module-path", path, "--limit-modules", modules, "-m", "bare/bare.Main"))
        .contains("Stored []");
  }

  @Test
  void theBrokerUsesItsOwnLibrariesAndTheUsersSlf4j() throws Exception {
    List<String> libraries =
        jarsOf(
            "org.apache.kafka.clients.producer.Producer",
            "com.github.luben.zstd.Zstd",
            "net.jpountz.lz4.LZ4Factory",
            "org.xerial.snappy.Snappy",
            "org.slf4j.Logger",
            "org.slf4j.jul.JULServiceProvider");
    libraries.add("target/old-libraries/netty-all-4.1.68.Final.jar");
    libraries.add("target/old-libraries/jackson-core-2.6.7.jar");

    assertThat(runClients(libraries, "gzip", "snappy", "lz4", "zstd"))
        .contains("Stored [gzip, snappy, lz4, zstd]", "WARNING: " + WARNING)
        .doesNotContain("SLF4J");
  }

  @Test
  void theBrokerLogsThroughAnSlf4jThatIsAnAutomaticModule() throws Exception {
    List<String> libraries = jarsOf("org.apache.kafka.clients.producer.Producer");
    libraries.add("target/old-libraries/slf4j-api-1.7.36.jar");
    libraries.add("target/old-libraries/slf4j-simple-1.7.36.jar");

    assertThat(runClients(libraries, "none"))
        .contains("Stored [none]")
        .containsPattern("WARN dev.odradek.* - " + WARNING);
  }

  @Test
  void aTestThatIsOpenOnlyToJUnitGetsItsCluster() throws Exception {
    List<String> junit =
        jarsOf(
            "org.apiguardian.api.API",
            "org.opentest4j.AssertionFailedError",
            "org.junit.jupiter.api.Test",
            "org.junit.jupiter.engine.JupiterTestEngine",
            "org.junit.platform.commons.JUnitException",
            "org.junit.platform.engine.TestEngine",
            "org.junit.platform.launcher.Launcher");

    assertThat(run("--module-path", compile("tests", junit), "-m", "tests/tests.Main"))
        .contains("Passed 1");
  }

  private String runClients(List<String> libraries, String... codecs) {
    List<String> arguments = new ArrayList<>();
    arguments.addAll(List.of("--module-path", compile("clients", libraries)));
    arguments.addAll(List.of("--add-modules", "ALL-MODULE-PATH", "-m", "clients/clients.Main"));
    arguments.addAll(List.of(codecs));
    return run(arguments.toArray(String[]::new));
  }

  /** Returns the module path on which the compiled module runs. */
  private String compile(String module, List<String> libraries) {
    List<String> entries = new ArrayList<>(libraries);
    entries.add(TESTKIT);
    String path = String.join(File.pathSeparator, entries);
    String classes = dir.resolve("classes").toString();
    String sources = "src/test/resources/modules";
    tool("javac", "-p", path, "--module-source-path", sources, "-m", module, "-d", classes);
    return path + File.pathSeparator + classes;
  }

  private static List<String> jarsOf(String... classNames) throws Exception {
    List<String> jars = new ArrayList<>();
    for (String name : classNames) {
      Class<?> type = Class.forName(name, false, ModulePathTest.class.getClassLoader());
      jars.add(
          Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString());
    }
    return jars;
  }

  private static void tool(String name, String... arguments) {
    var output = new StringWriter();
    var writer = new PrintWriter(output);
    int exitCode = ToolProvider.findFirst(name).orElseThrow().run(writer, writer, arguments);
    assertThat(exitCode).as("the exit code of %s after %s", name, output).isZero();
  }

  private static String run(String... arguments) {
    var java =
        new ProcessBuilder(
            System.getProperty("java.home") + "/bin/java", "-XX:TieredStopAtLevel=1");
    java.command().addAll(List.of(arguments));
    return ChildProcess.run(java);
  }
}
