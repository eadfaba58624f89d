package dev.odradek.server.api.config;

import static dev.odradek.metadata.access.Operation.ALTER_CONFIGS;
import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.access.Operation;
import dev.odradek.metadata.access.ResourceType;
import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.admin.SettingsAdmin;
import dev.odradek.metadata.admin.TopicAdmin;
import dev.odradek.metadata.cluster.SettingsOwner;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.server.api.Caller;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.LiveSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a request names, and changes its settings.
 *
 * @param trial throws {@link InvalidSettingException} for broker settings that would not work
 */
public record Resources(Cluster cluster, LiveSettings settings, Consumer<BrokerSettings> trial) {
  static final byte TOPIC = 2;
  static final byte BROKER = 4;
  static final byte LOGGERS = 8;
  static final byte GROUP = 32;

  /** Reads the edits out of a request. */
  interface Edits {
    List<Edit> read() throws Refusal;
  }

  /** What one request asks for one resource. */
  record Change(byte type, String name, Edits edits) {
    Map.Entry<Byte, String> target() {
      return Map.entry(type, name);
    }
  }

  /** What came of a change. */
  record Outcome(byte type, String name, ErrorCode error, @Nullable String message) {}

  static void authorize(Caller caller, Operation operation, byte type, String name) throws Refusal {
    switch (type) {
      case TOPIC -> caller.require(operation, ResourceType.TOPIC, name);
      case GROUP -> caller.require(operation, ResourceType.GROUP, name);
      default -> caller.require(operation, ResourceType.CLUSTER, ResourceType.CLUSTER_NAME);
    }
  }

  Resource find(byte type, String name) throws Refusal {
    return switch (type) {
      case TOPIC -> new TopicResource(name, cluster, settings.topicDefaults());
      case BROKER ->
          new BrokerResource(
              name.isEmpty() ? SettingsOwner.ALL_BROKERS : SettingsOwner.broker(ownId(name)),
              settings,
              trial);
      case LOGGERS -> new LoggersResource(SettingsOwner.loggersOf(ownId(name)));
      case GROUP -> new GroupResource(name, cluster, settings.current());
      default ->
          throw new Refusal(
              INVALID_REQUEST, "Only topics, groups, brokers and loggers have settings here.");
    };
  }

  private int ownId(String name) throws Refusal {
    int id = settings.current().nodeId();
    if (!name.equals(String.valueOf(id))) {
      throw new Refusal(
          INVALID_REQUEST, "This is broker " + id + ", not " + quote(name) + ". Ask that broker.");
    }
    return id;
  }

  /**
   * Each resource is changed whole or not at all, and apart from the others.
   *
   * @param replacesAll whether the settings that are not named are removed
   */
  CompletableFuture<List<Outcome>> alter(
      Caller caller, List<Change> changes, boolean replacesAll, boolean validateOnly) {
    return Futures.all(
        changes.stream()
            .collect(groupingBy(Change::target, LinkedHashMap::new, toList()))
            .values()
            .stream()
            .map(
                mentions ->
                    alterOne(caller, mentions, replacesAll, validateOnly)
                        .thenApply(refusal -> outcome(mentions.get(0), refusal)))
            .toList());
  }

  private static Outcome outcome(Change change, Optional<Refusal> refusal) {
    return new Outcome(
        change.type(),
        change.name(),
        refusal.map(Refusal::error).orElse(NONE),
        refusal.map(Refusal::getMessage).orElse(null));
  }

  private CompletableFuture<Optional<Refusal>> alterOne(
      Caller caller, List<Change> mentions, boolean replacesAll, boolean validateOnly) {
    Change change = mentions.get(0);
    try {
      authorize(caller, ALTER_CONFIGS, change.type(), change.name());
      List<Edit> edits = change.edits().read();
      if (mentions.size() > 1 || edits.stream().map(Edit::name).distinct().count() < edits.size()) {
        throw new Refusal(
            INVALID_REQUEST,
            "The request names this resource, or one of its settings, more than once.");
      }
      if (replacesAll && change.type() == LOGGERS) {
        throw new Refusal(
            INVALID_REQUEST, "Loggers are changed only with IncrementalAlterConfigs.");
      }
      Resource resource = find(change.type(), change.name());
      return new SettingsAdmin(cluster)
          .revise(
              resource.owner(),
              stored -> resource.revise(replacesAll ? Map.of() : stored, edits),
              validateOnly)
          .thenApply(
              refusal -> {
                if (refusal.isEmpty() && !validateOnly) {
                  TopicAdmin.warnOfIdleSettings(
                      change.type() == TOPIC ? "Topic " + change.name() : "The broker",
                      resource.idleAmong(edits));
                }
                return refusal;
              });
    } catch (Refusal refusal) {
      return completedFuture(Optional.of(refusal));
    }
  }
}
