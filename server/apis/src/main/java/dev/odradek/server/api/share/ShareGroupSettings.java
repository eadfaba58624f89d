package dev.odradek.server.api.share;

import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.delivery.DeliveryLimits;
import dev.odradek.metadata.cluster.ConfigResource;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.GroupConfigKeys;
import dev.odradek.metadata.config.ShareGroupConfigKeys;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.ShareConfigKeys;
import java.util.Map;

/** The configs of one share group: its own, or else the broker's. */
record ShareGroupSettings(Map<String, String> own, BrokerConfig broker) {
  static ShareGroupSettings of(String groupId, ShareDependencies dependencies) {
    return new ShareGroupSettings(
        dependencies.cluster().snapshot().configOf(ConfigResource.group(groupId)),
        dependencies.config().get());
  }

  private <T> T get(ConfigKey<T> key) {
    return GroupConfigKeys.valueOf(key, own, requireNonNull(key.defaultValue()));
  }

  private int get(ConfigKey<Integer> key, ConfigKey<Integer> brokerKey) {
    return GroupConfigKeys.valueOf(key, own, broker.get(brokerKey));
  }

  int lockDurationMs() {
    return get(
        ShareGroupConfigKeys.RECORD_LOCK_DURATION_MS, ShareConfigKeys.RECORD_LOCK_DURATION_MS);
  }

  DeliveryLimits limits() {
    return new DeliveryLimits(
        lockDurationMs(),
        get(ShareGroupConfigKeys.DELIVERY_COUNT_LIMIT, ShareConfigKeys.DELIVERY_COUNT_LIMIT),
        get(
            ShareGroupConfigKeys.PARTITION_MAX_RECORD_LOCKS,
            ShareConfigKeys.PARTITION_MAX_RECORD_LOCKS),
        !deadLetterTopic().isEmpty());
  }

  boolean readsCommitted() {
    return get(ShareGroupConfigKeys.ISOLATION_LEVEL).equals("read_committed");
  }

  boolean allowsRenewal() {
    return get(ShareGroupConfigKeys.RENEW_ACKNOWLEDGE_ENABLE);
  }

  String offsetReset() {
    return get(ShareGroupConfigKeys.AUTO_OFFSET_RESET);
  }

  String deadLetterTopic() {
    return get(ShareGroupConfigKeys.DEAD_LETTER_TOPIC);
  }

  boolean copiesDeadLetters() {
    return get(ShareGroupConfigKeys.COPY_DEAD_LETTERS);
  }
}
