package dev.odradek.server.api.config;

import static dev.odradek.protocol.ErrorCode.INVALID_CONFIG;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.ConfigResource;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.config.TopicConfigKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A topic's config: its own overrides on top of the broker's defaults. */
record TopicConfigResource(String name, Cluster cluster, TopicConfig defaults)
    implements ConfigurableResource {
  @Override
  public ConfigResource id() throws ApiException {
    ApiException.requireLegalTopicName(name);
    return new ConfigResource(ConfigResource.Type.TOPIC, name);
  }

  @Override
  public Stream<ConfigEntry> describe() throws ApiException {
    ApiException.requireLegalTopicName(name);
    Topic topic = cluster.snapshot().topic(name);
    if (topic == null) {
      throw ApiException.unknownTopic(name);
    }
    TopicConfig config = defaults.overriddenBy(topic.configs());
    return TopicConfigKeys.ALL.stream()
        .map(each -> new ConfigEntry(each, config.text(each), config.origins(each), false));
  }

  @Override
  public Map<String, String> alter(Map<String, String> stored, List<AlterConfigOp> ops)
      throws ApiException {
    Map<String, String> updated = new HashMap<>(stored);
    try {
      for (AlterConfigOp op : ops) {
        if (!op.isDelete() || updated.containsKey(op.name())) {
          ConfigKey<?> key = TopicConfigKeys.named(op.name());
          op.applyTo(updated, key, defaults.text(key));
        }
      }
      defaults.overriddenBy(updated).checkFor(name);
    } catch (ConfigException e) {
      throw new ApiException(INVALID_CONFIG, requireNonNull(e.getMessage()));
    }
    return updated;
  }

  @Override
  public List<String> keysWithoutEffect(List<AlterConfigOp> ops) {
    return ops.stream()
        .filter(op -> !op.isDelete() && !TopicConfigKeys.named(op.name()).hasEffect())
        .map(AlterConfigOp::name)
        .toList();
  }
}
