package dev.odradek.metadata.settings;

import static dev.odradek.platform.UserText.quote;
import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One setting, under Kafka's name. */
public record Setting(String name, Domain domain, @Nullable String defaultText, String meaning) {
  /** Gives a Boolean, a Long, a Double, a String or a list of strings, as the domain has it. */
  public Object parse(String text) {
    Object value;
    try {
      value = domain.parser().parse(text.strip());
    } catch (NumberFormatException e) {
      value = null;
    }
    if (value == null) {
      throw new InvalidSettingException(
          "Invalid value "
              + quote(text)
              + " for "
              + name
              + ": it must be "
              + domain.description()
              + ".");
    }
    return value;
  }

  public boolean isSecret() {
    return domain.type() == Domain.Type.PASSWORD;
  }

  public Setting renamed(String otherName) {
    return new Setting(otherName, domain, defaultText, meaning);
  }

  Setting within(Domain otherDomain) {
    return new Setting(name, otherDomain, defaultText, meaning);
  }

  /** The one spelling of a value that DescribeConfigs shows. */
  public String normalize(String text) {
    Object value = parse(text);
    return value instanceof List<?> items
        ? items.stream().map(String::valueOf).collect(joining(","))
        : value.toString();
  }
}
