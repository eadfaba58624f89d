package dev.odradek.server.api.config;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.ConfigResource;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.ConfigOrigin;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something that has settings: a topic, a group, a broker, or a broker's loggers. */
interface ConfigurableResource {
  /** A setting, its value in force, and everywhere that it has one. */
  record ConfigEntry(
      ConfigKey<?> setting,
      @Nullable String value,
      List<ConfigOrigin> synonyms,
      boolean isReadOnly) {}

  ConfigResource id() throws ApiException;

  Stream<ConfigEntry> describe() throws ApiException;

  /** The settings that the edits make of {@code stored}, if they are allowed. */
  Map<String, String> alter(Map<String, String> stored, List<AlterConfigOp> ops)
      throws ApiException;

  /** The names of those that are stored if they are given, but do nothing. */
  List<String> keysWithoutEffect(List<AlterConfigOp> ops);
}
