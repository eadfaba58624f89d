package dev.odradek.server.lab;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.server.settings.BrokerConfigKeys.BROKER_ID;
import static dev.odradek.server.settings.BrokerConfigKeys.LOG_DIRS;
import static dev.odradek.server.settings.BrokerConfigKeys.NODE_ID;
import static dev.odradek.server.settings.BrokerConfigKeys.ZOOKEEPER_CONNECT;

import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.server.LocalCluster;
import dev.odradek.server.LocalSecurity;
import dev.odradek.server.api.Release;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.SettingsFile;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a {@link Lab} is to start. A bad wish is an {@link IllegalArgumentException} at once. */
public final class Plan {
  private static final int HIGHEST_PORT = 65_535;

  final Map<String, String> settings = new HashMap<>();
  final Map<String, TopicSpec> topics = new LinkedHashMap<>();
  final Map<String, String> users = new LinkedHashMap<>();
  int brokers = 1;
  List<Integer> ports = List.of();
  boolean hasTls;
  Release release = Release.NEWEST;

  public void brokers(int count) {
    require(
        count >= 1 && count <= LocalCluster.MAX_BROKERS,
        "A cluster has 1 to %d brokers, not %d.".formatted(LocalCluster.MAX_BROKERS, count));
    brokers = count;
  }

  public void setting(String name, String text) {
    String key = SettingsFile.key(name);
    require(
        !key.equals(ZOOKEEPER_CONNECT.name()),
        "An embedded cluster needs no ZooKeeper. Remove zookeeper.connect.");
    require(
        !List.of(NODE_ID.name(), BROKER_ID.name()).contains(key) || text.strip().equals("1"),
        "The brokers of an embedded cluster have the ids from 1. Remove " + key + ".");
    try {
      BrokerSettings.requireValid(key, text);
    } catch (InvalidSettingException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    settings.put(key, text);
  }

  public void dataFolder(Path folder) {
    String path = folder.toAbsolutePath().toString();
    require(
        !path.contains(","),
        "The data folder "
            + quote(path)
            + " has a comma in its path, which log.dirs cannot. Choose another.");
    settings.put(LOG_DIRS.name(), path);
  }

  public void topic(String name, int partitions, Map<String, String> topicSettings) {
    require(
        topics.putIfAbsent(name, Topics.spec(name, partitions, topicSettings)) == null,
        "The topic " + name + " is declared twice. Remove one.");
  }

  public void ports(List<Integer> wanted) {
    for (int port : wanted) {
      require(
          port >= 0 && port <= HIGHEST_PORT,
          "There is no port " + port + ". Give 1 to 65535, or 0 for a free one.");
      require(
          port == 0 || Collections.frequency(wanted, port) == 1,
          "The port " + port + " is given twice. Give each broker its own.");
    }
    ports = List.copyOf(wanted);
  }

  public void user(String name, String password) {
    require(
        name.matches("[^\\s:,]+"),
        "The user " + quote(name) + " needs a name without spaces, colons and commas.");
    require(
        !password.isEmpty() && !password.contains(",") && password.equals(password.strip()),
        "The user "
            + quote(name)
            + " needs a password without commas, and with no space at either end.");
    require(
        users.putIfAbsent(name, password) == null,
        "The user " + quote(name) + " is declared twice. Remove one.");
  }

  public void tls() {
    hasTls = true;
  }

  public void poseAs(String kafkaRelease) {
    release = Release.named(kafkaRelease);
  }

  LocalSecurity security() {
    return new LocalSecurity(
        hasTls,
        users.entrySet().stream().map(each -> each.getKey() + ":" + each.getValue()).toList());
  }

  boolean hasAny(ConfigKey<?>... candidates) {
    return Stream.of(candidates).anyMatch(each -> settings.containsKey(each.name()));
  }

  private static void require(boolean condition, String complaint) {
    if (!condition) {
      throw new IllegalArgumentException(complaint);
    }
  }
}
