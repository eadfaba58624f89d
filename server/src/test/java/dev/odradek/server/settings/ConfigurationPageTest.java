package dev.odradek.server.settings;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.settings.Setting;
import dev.odradek.metadata.settings.TopicSetting;
import dev.odradek.server.GeneratedPage;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Keeps the tables in docs/configuration.md as the code declares them. -Dupdate.docs rewrites them.
 */
class ConfigurationPageTest {
  @Test
  void thePageListsEverySetting() throws IOException {
    GeneratedPage.assertEndsWith("configuration.md", tables());
  }

  private static String tables() {
    return """

        ## Broker settings

        Those marked † can be changed while the broker runs.

        | Name | Default | Values | Meaning |
        |---|---|---|---|
        %s
        ## Security settings

        [Security](security.md) explains them. Those from `ssl.`, `sasl.` and `connection`, and
        `max.connections`, may have a listener's prefix: `listener.name.<name>.`.

        | Name | Default | Values | Meaning |
        |---|---|---|---|
        %s
        ## Topic settings

        The broker setting beside each changes the default for all topics. Where there are several, the
        first that is set wins, and only the first can be changed while the broker runs. Only a topic can have a retention of 0.

        | Name | Default | Values | Meaning | Broker setting |
        |---|---|---|---|---|
        %s
        ### Stored and shown, with no effect

        | Name | Default | Values | Broker setting |
        |---|---|---|---|
        %s"""
        .formatted(
            Stream.of(BrokerSetting.values())
                .map(
                    each ->
                        row(
                            each.setting(),
                            each.setting().meaning().isEmpty()
                                ? "Stored and shown, with no effect."
                                : each.setting().meaning()))
                .collect(joining()),
            Stream.of(SecuritySetting.values())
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

  private static boolean isOfTopics(Setting setting) {
    return Stream.of(TopicSetting.values()).anyMatch(each -> each.setting().equals(setting));
  }

  private static String row(Setting setting, String rest) {
    String defaultText = requireNonNullElse(setting.defaultText(), "");
    String values =
        setting
            .domain()
            .description()
            .replaceAll("a whole number (from |of )", "")
            .replaceAll("(\\d+) to 2147483647", "at least $1");
    return "| `%s`%s | %s | %s | %s |\n"
        .formatted(
            setting.name(),
            BrokerSettings.DYNAMIC.contains(setting.name()) && !isOfTopics(setting) ? " †" : "",
            defaultText.isEmpty() ? "" : "`" + defaultText + "`",
            values,
            rest.replace("__consumer_offsets", "`__consumer_offsets`"));
  }
}
