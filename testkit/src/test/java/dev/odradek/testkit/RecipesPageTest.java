package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class RecipesPageTest {
  private static final Path ROOT = Path.of(System.getProperty("odradek.root"));
  private static final Pattern SNIPPET = Pattern.compile("(?s)```(\\w+)\n(.*?)```");
  private static final List<String> SOURCES =
      List.of(
          "examples/gradle/build.gradle.kts",
          "examples/junit4/src/test/java/example/OrdersTest.java",
          "examples/quarkus/src/main/resources/application.properties",
          "examples/quarkus/src/test/java/example/CashierTest.java",
          "examples/quarkus/src/test/java/example/KafkaResource.java",
          "examples/shared-broker/conftest.py",
          "examples/shared-broker/orders.test.js",
          "integration-tests/src/test/resources/modules/bare/module-info.java");

  @Test
  void everySnippetIsPartOfAnExample() throws IOException {
    var sources = new StringBuilder();
    for (String file : SOURCES) {
      sources.append(Files.readString(ROOT.resolve(file)));
    }

    assertThat(
            SNIPPET
                .matcher(Files.readString(ROOT.resolve("docs/recipes.md")))
                .results()
                .filter(snippet -> !snippet.group(1).equals("sh"))
                .map(snippet -> snippet.group(2)))
        .isNotEmpty()
        .allSatisfy(snippet -> assertThat(sources).containsIgnoringWhitespaces(snippet));
  }
}
