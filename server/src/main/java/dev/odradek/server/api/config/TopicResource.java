package dev.odradek.server.api.config;

import static dev.odradek.protocol.ErrorCode.INVALID_CONFIG;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.cluster.SettingsOwner;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.metadata.settings.TopicConfigKeys;
import dev.odradek.metadata.settings.TopicSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A topic's settings. */
record TopicResource(String name, Cluster cluster, TopicSettings defaults) implements Resource {
  @Override
  public SettingsOwner owner() throws Refusal {
    Refusal.unlessLegal(name);
    return new SettingsOwner(SettingsOwner.Kind.TOPIC, name);
  }

  @Override
  public Stream<Shown> show() throws Refusal {
    Refusal.unlessLegal(name);
    Topic topic = cluster.snapshot().topic(name);
    if (topic == null) {
      throw Refusal.noSuchTopic(name);
    }
    TopicSettings settings = defaults.overriddenBy(topic.settings());
    return TopicConfigKeys.ALL.stream()
        .map(each -> new Shown(each, settings.text(each), settings.origins(each), false));
  }

  @Override
  public Map<String, String> revise(Map<String, String> stored, List<Edit> edits) throws Refusal {
    Map<String, String> next = new HashMap<>(stored);
    try {
      for (Edit edit : edits) {
        if (!edit.deletes() || next.containsKey(edit.name())) {
          ConfigKey<?> setting = TopicConfigKeys.named(edit.name());
          edit.applyTo(next, setting, defaults.text(setting));
        }
      }
      defaults.overriddenBy(next).checkFor(name);
    } catch (InvalidSettingException e) {
      throw new Refusal(INVALID_CONFIG, requireNonNull(e.getMessage()));
    }
    return next;
  }

  @Override
  public List<String> idleAmong(List<Edit> edits) {
    return edits.stream()
        .filter(edit -> !edit.deletes() && !TopicConfigKeys.named(edit.name()).hasEffect())
        .map(Edit::name)
        .toList();
  }
}
