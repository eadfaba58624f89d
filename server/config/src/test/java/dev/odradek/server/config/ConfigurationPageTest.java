package dev.odradek.server.config;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.TopicConfigKeys;
import dev.odradek.platform.GeneratedPage;
import java.io.IOException;
import java.util.List;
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

        ## Broker configs

        Those marked † can be changed while the broker runs.

        | Name | Default | Values | Meaning |
        |---|---|---|---|
        %s
        ## Security configs

        [Security](security.md) explains them. Those from `ssl.`, `sasl.` and `connection`, and
        `max.connections`, may have a listener's prefix: `listener.name.<name>.`.

        | Name | Default | Values | Meaning |
        |---|---|---|---|
        %s
        ## Topic configs

        The broker config beside each changes the default for all topics. Where there are several, the
        first that is set wins, and only the first can be changed while the broker runs. Only a topic can have a retention of 0.

        | Name | Default | Values | Meaning | Broker config |
        |---|---|---|---|---|
        %s
        ### Stored and shown, with no effect

        | Name | Default | Values | Broker config |
        |---|---|---|---|
        %s"""
        .formatted(
            Stream.of(BrokerConfigKeys.ALL, ShareConfigKeys.ALL, StreamsConfigKeys.ALL)
                .flatMap(List::stream)
                .map(
                    each ->
                        row(
                            each,
                            each.documentation().isEmpty()
                                ? "Stored and shown, with no effect."
                                : each.documentation()))
                .collect(joining()),
            SecurityConfigKeys.ALL.stream()
                .map(each -> row(each, each.documentation()))
                .collect(joining()),
            topicKeys()
                .filter(ConfigKey::hasEffect)
                .map(each -> row(each, each.documentation() + " | " + brokerNames(each)))
                .collect(joining()),
            topicKeys()
                .filter(each -> !each.hasEffect())
                .map(each -> row(each, brokerNames(each)))
                .collect(joining()));
  }

  private static Stream<ConfigKey<?>> topicKeys() {
    return Stream.concat(TopicConfigKeys.ALL.stream(), TopicConfigKeys.UNLISTED.stream());
  }

  private static String brokerNames(ConfigKey<?> configKey) {
    return TopicConfigKeys.synonymsOf(configKey).stream()
        .map(form -> "`" + form.key().name() + "`")
        .collect(joining(", "));
  }

  private static boolean isOfTopics(ConfigKey<?> configKey) {
    return TopicConfigKeys.ALL.stream().anyMatch(each -> each.equals(configKey));
  }

  private static String row(ConfigKey<?> configKey, String rest) {
    String defaultText = requireNonNullElse(configKey.defaultText(), "");
    String values =
        configKey
            .type()
            .description()
            .replaceAll("a whole number, taken as", "any number, raised or lowered to be")
            .replaceAll("a whole number (from |of )", "")
            .replaceAll("(-?\\d+) to 2147483647", "at least $1");
    return "| `%s`%s | %s | %s | %s |\n"
        .formatted(
            configKey.name(),
            BrokerConfig.DYNAMIC_NAMES.contains(configKey.name()) && !isOfTopics(configKey)
                ? " †"
                : "",
            defaultText.isEmpty() ? "" : "`" + defaultText + "`",
            values,
            rest.replace("__consumer_offsets", "`__consumer_offsets`"));
  }
}
