package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TestingPageTest {
  private static final Path ROOT = Path.of(System.getProperty("odradek.root"));

  @Test
  void everySnippetIsPartOfATestThatRuns() throws IOException {
    var sources = new StringBuilder(Files.readString(ROOT.resolve("examples/pom.xml")));
    for (String directory :
        List.of("examples/src/test/java/example", "testkit-spring/src/test/java/example")) {
      try (Stream<Path> files = Files.list(ROOT.resolve(directory))) {
        for (Path file : files.toList()) {
          sources.append(Files.readString(file));
        }
      }
    }
    String pages =
        Files.readString(ROOT.resolve("docs/testing.md"))
            + Files.readString(ROOT.resolve("README.md"));

    assertThat(
            Pattern.compile("(?s)```(?:java|xml)\n(.*?)```")
                .matcher(pages)
                .results()
                .map(snippet -> snippet.group(1)))
        .isNotEmpty()
        .filteredOn(
            snippet -> !withoutWhitespace(sources.toString()).contains(withoutWhitespace(snippet)))
        .isEmpty();
  }

  private static String withoutWhitespace(String code) {
    return code.replaceAll("\\s", "");
  }
}
