package dev.odradek.server.api.config;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.ConfigResource;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.ConfigOrigin;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something that has a config: a topic, a group, a broker, or a broker's loggers. */
interface ConfigurableResource {
  /**
   * A config key with its effective value.
   *
   * @param synonyms every source that gives the key a value, the one that wins first
   */
  record ConfigEntry(
      ConfigKey<?> key, @Nullable String value, List<ConfigOrigin> synonyms, boolean isReadOnly) {}

  ConfigResource id() throws ApiException;

  Stream<ConfigEntry> describe() throws ApiException;

  /**
   * Validates the changes, and returns the config that results from applying them to {@code
   * stored}.
   */
  Map<String, String> alter(Map<String, String> stored, List<AlterConfigOp> ops)
      throws ApiException;

  /** Returns the keys that these changes set, and that Odradek stores but does not act on. */
  List<String> keysWithoutEffect(List<AlterConfigOp> ops);
}
