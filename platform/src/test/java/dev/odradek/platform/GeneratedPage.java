package dev.odradek.platform;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Checks that the generated end of a docs page is up to date. With -Dupdate.docs, it rewrites that
 * end.
 */
public final class GeneratedPage {
  private static final String MARK = "<!-- The rest is generated: mvn verify -Dupdate.docs -->\n";

  private GeneratedPage() {}

  public static void assertEndsWith(String name, String generated) throws IOException {
    Path file = Path.of(System.getProperty("odradek.root"), "docs", name);
    String page = Files.readString(file);
    String expected = page.substring(0, page.indexOf(MARK)) + MARK + generated;
    if (Boolean.getBoolean("update.docs")) {
      Files.writeString(file, expected);
    }
    assertThat(file).content(UTF_8).isEqualTo(expected);
  }
}
