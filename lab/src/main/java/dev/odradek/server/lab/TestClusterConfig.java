package dev.odradek.server.lab;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.server.config.BrokerConfigKeys.LOG_DIRS;
import static dev.odradek.server.config.BrokerConfigKeys.ZOOKEEPER_CONNECT;

import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.server.broker.LocalCluster;
import dev.odradek.server.broker.LocalSecurity;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.ConfigFile;
import dev.odradek.server.request.KafkaRelease;
import dev.odradek.server.seed.DeclaredTopic;
import dev.odradek.server.seed.StartupData;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Describes the {@link TestCluster} to start. Each method validates its arguments at once and
 * throws {@link IllegalArgumentException}, so that the stack trace points at the mistake.
 */
public final class TestClusterConfig {
  private static final int MAX_PORT = 65_535;

  final Map<String, String> brokerProperties = new HashMap<>();
  private final List<DeclaredTopic> topics = new ArrayList<>();
  private final List<Path> seeds = new ArrayList<>();
  private StartupData commandLineData = StartupData.NONE;
  final Map<String, String> users = new LinkedHashMap<>();
  int brokers = 1;
  List<Integer> ports = List.of();
  boolean hasTls;
  KafkaRelease release = KafkaRelease.NEWEST;

  public void brokers(int count) {
    require(
        count >= 1 && count <= LocalCluster.MAX_BROKERS,
        "A cluster has 1 to %d brokers, not %d.".formatted(LocalCluster.MAX_BROKERS, count));
    brokers = count;
  }

  public void brokerConfig(String name, String text) {
    String key = ConfigFile.normalizeName(name);
    require(
        !key.equals(ZOOKEEPER_CONNECT.name()),
        "An embedded cluster needs no ZooKeeper. Remove zookeeper.connect.");
    try {
      BrokerConfig.requireValid(key, text);
    } catch (ConfigException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    brokerProperties.put(key, text);
  }

  public void logDir(Path directory) {
    String path = directory.toAbsolutePath().toString();
    require(
        !path.contains(","),
        "The log directory "
            + quote(path)
            + " has a comma in its path, which log.dirs cannot. Choose another.");
    brokerProperties.put(LOG_DIRS.name(), path);
  }

  public void topic(String name, int partitions, Map<String, String> topicConfigs) {
    new DeclaredTopic(DeclaredTopic.spec(name, partitions, null, topicConfigs), null).addTo(topics);
  }

  public void topic(String declaration) {
    DeclaredTopic.parse(declaration).addTo(topics);
  }

  public void seed(Path fileOrFolder) {
    require(
        fileOrFolder.getFileSystem().equals(FileSystems.getDefault()),
        "The seed "
            + quote(fileOrFolder.toUri().toString())
            + " is not on a disk. Copy it to a file.");
    seeds.add(fileOrFolder);
  }

  /**
   * Adds what {@code bin/odradek} is asked for, whose topics take the brokers' default replicas.
   */
  public void commandLineData(StartupData data) {
    commandLineData = data;
  }

  StartupData startupData() {
    Stream<DeclaredTopic> replicated =
        topics.stream()
            .map(topic -> new DeclaredTopic(TestTopics.replicatedOn(brokers, topic.spec()), null));
    return new StartupData(
        Stream.concat(replicated, commandLineData.topics().stream()).toList(),
        Stream.concat(seeds.stream(), commandLineData.seeds().stream()).toList());
  }

  public void ports(List<Integer> requested) {
    for (int port : requested) {
      require(
          port >= 0 && port <= MAX_PORT,
          "There is no port " + port + ". Give 1 to 65535, or 0 for a free one.");
      require(
          port == 0 || Collections.frequency(requested, port) == 1,
          "The port " + port + " is given twice. Give each broker its own.");
    }
    ports = List.copyOf(requested);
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

  public void emulateRelease(String kafkaRelease) {
    release = KafkaRelease.named(kafkaRelease);
  }

  LocalSecurity security() {
    return new LocalSecurity(
        hasTls,
        users.entrySet().stream().map(each -> each.getKey() + ":" + each.getValue()).toList());
  }

  boolean hasAny(ConfigKey<?>... candidates) {
    return Stream.of(candidates).anyMatch(each -> brokerProperties.containsKey(each.name()));
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
