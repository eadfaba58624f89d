package dev.odradek.metadata.settings;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** A broker setting that stands for a topic setting, perhaps in a larger unit of time. */
public record BrokerForm(Setting setting, long unitMs) {
  /**
   * The form called {@code name}, then one for each unit. As in Kafka, the last has the default.
   */
  static List<BrokerForm> inUnits(Setting topic, String name, TimeUnit... units) {
    List<BrokerForm> forms = new ArrayList<>();
    String defaultText = units.length == 0 ? topic.defaultText() : null;
    forms.add(new BrokerForm(new Setting(name, topic.domain(), defaultText, topic.meaning()), 1));
    for (TimeUnit unit : units) {
      long unitMs = unit.toMillis(1);
      boolean isLast = unit == units[units.length - 1];
      var setting =
          new Setting(
              name.replace(".ms", "." + unit.name().toLowerCase(Locale.ROOT)),
              new Domain(Domain.Type.INT, topic.domain().description(), topic.domain().parser()),
              isLast
                  ? String.valueOf(Long.parseLong(requireNonNull(topic.defaultText())) / unitMs)
                  : null,
              topic.meaning());
      forms.add(new BrokerForm(setting, unitMs));
    }
    return forms;
  }

  /** A value of this form, as the topic setting would spell it. */
  String toTopicText(String text) {
    if (unitMs == 1) {
      return text;
    }
    long count = (Long) setting.parse(text);
    return String.valueOf(count < 0 ? count : Math.min(count, Long.MAX_VALUE / unitMs) * unitMs);
  }
}
