package dev.odradek.server.config;

import static dev.odradek.metadata.config.ConfigType.int32;

import dev.odradek.metadata.config.ConfigDef;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.ConfigType;
import java.util.List;

/** Declares the broker's config keys for streams groups. */
public final class StreamsConfigKeys {
  private static final ConfigDef DEF = new ConfigDef();

  public static final ConfigKey<Integer> SESSION_TIMEOUT_MS =
      DEF.define(
          "group.streams.session.timeout.ms",
          int32(1),
          45_000,
          "How long a member of a streams group may be silent.");
  public static final ConfigKey<Integer> HEARTBEAT_INTERVAL_MS =
      DEF.define(
          "group.streams.heartbeat.interval.ms",
          int32(1),
          5000,
          "How often a member of a stable streams group sends a heartbeat.");
  public static final ConfigKey<Integer> NUM_STANDBY_REPLICAS =
      DEF.define(
          "group.streams.num.standby.replicas",
          int32(0),
          0,
          "How many standbys each stateful task gets, on other instances.");
  public static final ConfigKey<Integer> INITIAL_REBALANCE_DELAY_MS =
      DEF.define(
          "group.streams.initial.rebalance.delay.ms",
          int32(0),
          0,
          "How long an empty streams group waits for more members before it assigns tasks.");
  public static final ConfigKey<Integer> TASK_OFFSET_INTERVAL_MS =
      DEF.define(
          "group.streams.task.offset.interval.ms",
          int32(1),
          60_000,
          "How often a member reports how far its tasks' state has come.");
  public static final ConfigKey<Long> ACCEPTABLE_RECOVERY_LAG =
      DEF.define(
          "group.streams.acceptable.recovery.lag",
          ConfigType.int64(0),
          10_000L,
          "The lag up to which members are told to count a task's state as caught up.");
  public static final ConfigKey<List<String>> RACK_AWARE_ASSIGNMENT_TAGS =
      DEF.define(
          "group.streams.rack.aware.assignment.tags",
          ConfigType.LIST,
          "",
          "The client tags in which the instances that have copies of a task should differ.");
  public static final ConfigKey<Integer> MAX_SIZE =
      DEF.define(
          "group.streams.max.size",
          int32(1),
          Integer.MAX_VALUE,
          "The most members of one streams group.");
  public static final ConfigKey<Integer> MIN_SESSION_TIMEOUT_MS =
      DEF.define(
          "group.streams.min.session.timeout.ms",
          int32(1),
          45_000,
          "The least streams.session.timeout.ms that a group may set.");
  public static final ConfigKey<Integer> MAX_SESSION_TIMEOUT_MS =
      DEF.define(
          "group.streams.max.session.timeout.ms",
          int32(1),
          60_000,
          "The most streams.session.timeout.ms that a group may set.");
  public static final ConfigKey<Integer> MIN_HEARTBEAT_INTERVAL_MS =
      DEF.define(
          "group.streams.min.heartbeat.interval.ms",
          int32(1),
          5000,
          "The least streams.heartbeat.interval.ms that a group may set.");
  public static final ConfigKey<Integer> MAX_HEARTBEAT_INTERVAL_MS =
      DEF.define(
          "group.streams.max.heartbeat.interval.ms",
          int32(1),
          15_000,
          "The most streams.heartbeat.interval.ms that a group may set.");
  public static final ConfigKey<Integer> MAX_STANDBY_REPLICAS =
      DEF.define(
          "group.streams.max.standby.replicas",
          int32(0),
          2,
          "The most streams.num.standby.replicas that a group may set.");
  public static final ConfigKey<Integer> MIN_TASK_OFFSET_INTERVAL_MS =
      DEF.define(
          "group.streams.min.task.offset.interval.ms",
          int32(1),
          15_000,
          "The least streams.task.offset.interval.ms that a group may set.");

  public static final List<ConfigKey<?>> ALL = DEF.keys();

  private StreamsConfigKeys() {}
}
