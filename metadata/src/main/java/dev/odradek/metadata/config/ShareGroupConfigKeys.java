package dev.odradek.metadata.config;

import static dev.odradek.metadata.config.ConfigType.int32;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.List;

/**
 * Declares the config keys that a share group can set for itself. Those without a default inherit
 * the broker's.
 */
public final class ShareGroupConfigKeys {
  public static final String BY_DURATION = "by_duration:";
  private static final ConfigDef DEF = new ConfigDef();

  public static final ConfigKey<Integer> SESSION_TIMEOUT_MS =
      DEF.define(
          "share.session.timeout.ms",
          int32(1),
          null,
          "How long a member may be silent before it is removed.");
  public static final ConfigKey<Integer> HEARTBEAT_INTERVAL_MS =
      DEF.define(
          "share.heartbeat.interval.ms",
          int32(1),
          null,
          "How often a member of a stable group sends a heartbeat.");
  public static final ConfigKey<Integer> RECORD_LOCK_DURATION_MS =
      DEF.define(
          "share.record.lock.duration.ms",
          int32(1),
          null,
          "How long a member has to acknowledge a record.");
  public static final ConfigKey<Integer> DELIVERY_COUNT_LIMIT =
      DEF.define(
          "share.delivery.count.limit",
          int32(1, Short.MAX_VALUE),
          null,
          "How often a record is delivered before it is archived.");
  public static final ConfigKey<Integer> PARTITION_MAX_RECORD_LOCKS =
      DEF.define(
          "share.partition.max.record.locks",
          int32(1),
          null,
          "How many offsets past the start offset may be in flight in one partition.");
  public static final ConfigKey<String> AUTO_OFFSET_RESET =
      DEF.define(
          "share.auto.offset.reset",
          ConfigType.matching(
              "earliest, latest, or by_duration: and a duration such as PT1H",
              ShareGroupConfigKeys::isOffsetReset),
          "latest",
          "Where the group starts in a partition that it has never read.");
  public static final ConfigKey<String> ISOLATION_LEVEL =
      DEF.define(
          "share.isolation.level",
          ConfigType.oneOf("read_committed", "read_uncommitted"),
          "read_uncommitted",
          "Whether the group skips aborted records, and waits for open transactions.");
  public static final ConfigKey<Boolean> RENEW_ACKNOWLEDGE_ENABLE =
      DEF.define(
          "share.renew.acknowledge.enable",
          ConfigType.BOOLEAN,
          true,
          "Whether a member may renew its locks.");
  public static final ConfigKey<String> DEAD_LETTER_TOPIC =
      DEF.define(
          "errors.deadletterqueue.topic.name",
          ConfigType.matching(
              "a name that does not start with two underscores", name -> !name.startsWith("__")),
          "",
          "The topic that gets a record for each one that is rejected or reaches the delivery limit.");
  public static final ConfigKey<Boolean> COPY_DEAD_LETTERS =
      DEF.define(
          "errors.deadletterqueue.copy.record.enable",
          ConfigType.BOOLEAN,
          false,
          "Whether the dead-letter topic gets the key and the value too.");

  public static final List<ConfigKey<?>> ALL = DEF.keys();

  private ShareGroupConfigKeys() {}

  private static boolean isOffsetReset(String text) {
    try {
      return text.equals("earliest")
          || text.equals("latest")
          || (text.startsWith(BY_DURATION)
              && !Duration.parse(text.substring(BY_DURATION.length())).isNegative());
    } catch (DateTimeParseException e) {
      return false;
    }
  }
}
