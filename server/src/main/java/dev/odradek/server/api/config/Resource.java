package dev.odradek.server.api.config;

import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.cluster.SettingsOwner;
import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.metadata.settings.Origin;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something that has settings: a topic, a group, a broker, or a broker's loggers. */
interface Resource {
  /** A setting, its value in force, and everywhere that it has one. */
  record Shown(
      ConfigKey<?> setting, @Nullable String text, List<Origin> origins, boolean isReadOnly) {}

  SettingsOwner owner() throws Refusal;

  Stream<Shown> show() throws Refusal;

  /** The settings that the edits make of {@code stored}, if they are allowed. */
  Map<String, String> revise(Map<String, String> stored, List<Edit> edits) throws Refusal;

  /** The names of those that are stored if they are given, but do nothing. */
  List<String> idleAmong(List<Edit> edits);
}
