package dev.odradek.metadata.config;

import static dev.odradek.metadata.config.ConfigType.int32;

import java.util.List;

/** Declares the config keys that a streams group can set for itself. Each inherits the broker's. */
public final class StreamsGroupConfigKeys {
  private static final ConfigDef DEF = new ConfigDef();

  public static final ConfigKey<Integer> SESSION_TIMEOUT_MS =
      DEF.define(
          "streams.session.timeout.ms",
          int32(1),
          null,
          "How long a member of a streams group may be silent.");
  public static final ConfigKey<Integer> HEARTBEAT_INTERVAL_MS =
      DEF.define(
          "streams.heartbeat.interval.ms",
          int32(1),
          null,
          "How often a member of a stable streams group sends a heartbeat.");
  public static final ConfigKey<Integer> NUM_STANDBY_REPLICAS =
      DEF.define(
          "streams.num.standby.replicas",
          int32(0),
          null,
          "How many standbys each stateful task gets, on other instances.");
  public static final ConfigKey<Integer> INITIAL_REBALANCE_DELAY_MS =
      DEF.define(
          "streams.initial.rebalance.delay.ms",
          int32(0),
          null,
          "How long an empty streams group waits for more members before it assigns tasks.");
  public static final ConfigKey<Integer> TASK_OFFSET_INTERVAL_MS =
      DEF.define(
          "streams.task.offset.interval.ms",
          int32(1),
          null,
          "How often a member reports how far its tasks' state has come.");
  public static final ConfigKey<Long> ACCEPTABLE_RECOVERY_LAG =
      DEF.define(
          "streams.acceptable.recovery.lag",
          ConfigType.int64(0),
          null,
          "The lag up to which members are told to count a task's state as caught up.");
  public static final ConfigKey<List<String>> RACK_AWARE_ASSIGNMENT_TAGS =
      DEF.define(
          "streams.rack.aware.assignment.tags",
          ConfigType.LIST,
          null,
          "The client tags in which the instances that have copies of a task should differ.");
  public static final ConfigKey<String> ASSIGNOR_NAME =
      DEF.define(
          "streams.assignor.name",
          ConfigType.oneOf("sticky"),
          null,
          "The assignor of tasks, of which there is one.");

  public static final List<ConfigKey<?>> ALL = DEF.keys();

  private StreamsGroupConfigKeys() {}
}
