package dev.odradek.server.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.settings.Setting;
import dev.odradek.metadata.settings.TopicSetting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Keeps the tables in docs/configuration.md as the code declares them. -Dupdate.docs rewrites them.
 */
class ConfigurationPageTest {
  private static final Path PAGE =
      Path.of(System.getProperty("odradek.root"), "docs/configuration.md");
  private static final String MARK = "<!-- The rest is generated: mvn verify -Dupdate.docs -->\n";

  @Test
  void thePageListsEverySetting() throws IOException {
    String page = Files.readString(PAGE);
    String expected = page.substring(0, page.indexOf(MARK)) + MARK + tables();
    if (Boolean.getBoolean("update.docs")) {
      Files.writeString(PAGE, expected);
    }

    assertThat(PAGE).content(UTF_8).isEqualTo(expected);
  }

  private static String tables() {
    return """

        ## Broker settings

        | Name | Default | Values | Meaning |
        |---|---|---|---|
        %s
        ## Topic settings

        Give these when you create a topic. The broker setting beside each changes the default for all
        topics; where there are several, the first that is set wins.

        | Name | Default | Values | Meaning | Broker setting |
        |---|---|---|---|---|
        %s
        ### Stored and shown, with no effect

        | Name | Default | Values | Broker setting |
        |---|---|---|---|
        %s"""
        .formatted(
            Stream.of(BrokerSetting.values())
                .map(each -> row(each.setting(), each.setting().meaning()))
                .collect(joining()),
            Stream.of(TopicSetting.values())
                .filter(TopicSetting::hasEffect)
                .map(
                    each ->
                        row(each.setting(), each.setting().meaning() + " | " + brokerNames(each)))
                .collect(joining()),
            Stream.of(TopicSetting.values())
                .filter(each -> !each.hasEffect())
                .map(each -> row(each.setting(), brokerNames(each)))
                .collect(joining()));
  }

  private static String brokerNames(TopicSetting setting) {
    return setting.brokerForms().stream()
        .map(form -> "`" + form.setting().name() + "`")
        .collect(joining(", "));
  }

  private static String row(Setting setting, String rest) {
    String defaultText = requireNonNullElse(setting.defaultText(), "");
    String values =
        setting
            .domain()
            .description()
            .replaceAll("a whole number (from |of )", "")
            .replaceAll("(\\d+) to 2147483647", "at least $1");
    return "| `%s` | %s | %s | %s |\n"
        .formatted(
            setting.name(),
            defaultText.isEmpty() ? "" : "`" + defaultText + "`",
            values,
            rest.replace("__consumer_offsets", "`__consumer_offsets`"));
  }
}
