package dev.odradek.integration.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs the README's first example outside this checkout, with only its port changed. */
class InstallationTest extends ProcessTestBase {
  private String shell(Path where, String script) {
    return ChildProcess.run(new ProcessBuilder("sh", "-ec", script).directory(where.toFile()));
  }

  private void runFirstExample(Path home) throws IOException {
    List<String> blocks =
        Pattern.compile("(?s)```sh\n(.*?)```")
            .matcher(Files.readString(home.resolve("README.md")))
            .results()
            .map(block -> block.group(1).replace("bin/", "'" + home + "'/bin/"))
            .toList();
    Path work = Files.createDirectory(dir.resolve("work"));
    String start = blocks.get(0).replaceAll("(?s)#.*", "");
    shell(work, start + " --version");
    serve(new ProcessBuilder("sh", "-c", "exec " + start + " --port 0").directory(work.toFile()));

    assertThat(shell(work, blocks.get(1).replace("localhost:9092", address())))
        .contains("héllo\n你好\n")
        .containsPattern("readers +greetings +0 +2 +2 +0");
  }

  private Path unpack() throws IOException {
    Path home = Files.createDirectory(dir.resolve("my apps"));
    shell(
        home,
        "tar -xzf '" + ChildProcess.ROOT + "'/dist/target/odradek-*.tar.gz --strip-components=1");
    return home;
  }

  @Test
  void theArchiveRunsWithoutWritingToItself() throws IOException {
    Path home = unpack();
    String listing = "find . -type f -o -type d | sort";
    String before = shell(home, "chmod -R a-w . && " + listing);
    try {
      runFirstExample(home);
      assertThat(shell(home, listing)).isEqualTo(before);
    } finally {
      shell(home, "chmod -R u+w .");
    }
  }

  @Test
  void everyLibraryInTheArchiveHasItsLicence() throws IOException {
    Path home = unpack();
    String listed = Files.readString(home.resolve("licenses/README.md"));

    assertThat(home.resolve("lib").toFile().list())
        .hasSizeGreaterThan(30)
        .allSatisfy(
            jar ->
                assertThat(listed)
                    .containsAnyOf(
                        "`" + jar.replaceAll("-\\d.*", "") + "`",
                        "`" + jar.replaceAll("-.*", "") + "-*`"));
  }

  @Test
  @Timeout(value = 6, unit = TimeUnit.MINUTES)
  void aCloneBuildsItself() throws IOException {
    ChildProcess.run(
        new ProcessBuilder(
                "git", "clone", "--depth=1", ChildProcess.ROOT.toUri().toString(), "clone")
            .directory(dir.toFile()));

    runFirstExample(dir.resolve("clone"));
  }
}
