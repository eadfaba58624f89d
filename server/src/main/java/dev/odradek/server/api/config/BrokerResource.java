package dev.odradek.server.api.config;

import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.cluster.SettingsOwner;
import dev.odradek.metadata.settings.BrokerValues;
import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.metadata.settings.Origin;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.LiveSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** This broker's settings, or those that were set for all brokers. */
record BrokerResource(SettingsOwner owner, LiveSettings live, Consumer<BrokerSettings> trial)
    implements Resource {
  private boolean isForAll() {
    return owner.equals(SettingsOwner.ALL_BROKERS);
  }

  @Override
  public Stream<Shown> show() {
    BrokerSettings settings = live.current();
    if (isForAll()) {
      return settings.values().clusterWide().entrySet().stream()
          .map(
              each ->
                  new Shown(
                      requireNonNull(BrokerSettings.declared(each.getKey())),
                      each.getValue(),
                      List.of(
                          new Origin(
                              each.getKey(), each.getValue(), Origin.Source.DYNAMIC_DEFAULT)),
                      false));
    }
    BrokerValues values = settings.values();
    return Stream.of(BrokerSettings.DECLARED, values.fixed(), values.clusterWide(), values.own())
        .flatMap(each -> each.keySet().stream())
        .distinct()
        .map(name -> requireNonNull(BrokerSettings.declared(name)))
        .map(
            setting ->
                new Shown(
                    setting,
                    settings.text(setting),
                    values.origins(setting),
                    !BrokerSettings.isDynamic(setting.name())));
  }

  @Override
  public Map<String, String> revise(Map<String, String> stored, List<Edit> edits) throws Refusal {
    Map<String, String> next = new HashMap<>(stored);
    BrokerSettings settings = live.current();
    try {
      for (Edit edit : edits) {
        if (!edit.deletes() || BrokerSettings.declared(edit.name()) != null) {
          ConfigKey<?> setting = BrokerSettings.dynamic(edit.name());
          if (!edit.deletes()) {
            checkPrefix(edit.name());
          }
          edit.applyTo(next, setting, settings.text(setting));
        }
      }
      BrokerValues values = settings.values();
      BrokerSettings proposed =
          settings.overriddenBy(
              isForAll() ? values.own() : next, isForAll() ? next : values.clusterWide());
      proposed.topicDefaults().checkConsistent();
      trial.accept(proposed);
    } catch (InvalidSettingException e) {
      throw new Refusal(INVALID_REQUEST, requireNonNull(e.getMessage()));
    }
    return next;
  }

  private void checkPrefix(String name) {
    if (isForAll() && name.contains(".ssl.")) {
      throw new InvalidSettingException(
          "Each broker has keys of its own. Name the broker that is to have " + name + ".");
    }
    if (name.startsWith("listener.name.")
        && live.current().listeners().stream()
            .filter(each -> each.protocol().hasTls() || name.endsWith("max.connections"))
            .noneMatch(
                each ->
                    name.startsWith(
                        "listener.name."
                            + each.bound().listener().toLowerCase(Locale.ROOT)
                            + "."))) {
      throw new InvalidSettingException(
          name
              + " is for no listener of this broker that could use it. Check the listener's name.");
    }
  }

  @Override
  public List<String> idleAmong(List<Edit> edits) {
    return edits.stream()
        .filter(edit -> !edit.deletes() && !BrokerSettings.dynamic(edit.name()).hasEffect())
        .map(Edit::name)
        .toList();
  }
}
