package dev.odradek.testkit.spring;

import static java.util.stream.Collectors.toMap;

import dev.odradek.testkit.EmbeddedCluster;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.test.EmbeddedKafkaBroker;

/**
 * Replaces spring-kafka-test's {@code EmbeddedKafkaKraftBroker}. Configure it, start it with {@link
 * #afterPropertiesSet} and stop it with {@link #destroy}, as Spring does with a bean. While it
 * runs, it publishes its addresses in the same system properties as that class.
 */
public final class OdradekKafkaBroker implements EmbeddedKafkaBroker {
  static final String BOOT_PROPERTY = "spring.kafka.bootstrap-servers";
  private static final int DEFAULT_REPLICATION_FACTOR = 3;

  private final EmbeddedCluster.Builder builder = EmbeddedCluster.builder();
  private final int count;
  private final int partitions;
  private final Set<String> topics = new CopyOnWriteArraySet<>();
  private String listProperty = System.getProperty(BROKER_LIST_PROPERTY, BOOT_PROPERTY);
  private int adminTimeoutSeconds = DEFAULT_ADMIN_TIMEOUT;
  private volatile @Nullable EmbeddedCluster cluster;
  private Map<String, String> addressProperties = Map.of();

  /** Describes a cluster of {@code count} brokers, whose topics each have that many partitions. */
  public OdradekKafkaBroker(int count, int partitions, String... topics) {
    this.count = count;
    this.partitions = partitions;
    this.topics.addAll(List.of(topics));
    builder.brokers(count).setting("num.partitions", String.valueOf(partitions));
    this.topics.forEach(topic -> builder.topic(topic, partitions));
  }

  /** Returns the running cluster, for faults, rules and waits. */
  public EmbeddedCluster cluster() {
    EmbeddedCluster running = cluster;
    if (running == null) {
      throw new IllegalStateException(
          "The broker is not running. Call afterPropertiesSet() first.");
    }
    return running;
  }

  private EmbeddedCluster.Builder builderBeforeStart() {
    if (cluster != null) {
      throw new IllegalStateException(
          "The broker is running already. Describe it before afterPropertiesSet().");
    }
    return builder;
  }

  @Override
  public OdradekKafkaBroker kafkaPorts(int... ports) {
    builderBeforeStart().ports(Arrays.equals(ports, new int[] {0}) ? new int[0] : ports);
    return this;
  }

  @Override
  public OdradekKafkaBroker brokerProperties(Map<String, String> properties) {
    properties.forEach(builderBeforeStart()::setting);
    return this;
  }

  /** Sets one config on every broker. */
  public OdradekKafkaBroker brokerProperty(String name, Object value) {
    return brokerProperties(Map.of(name, value.toString()));
  }

  @Override
  public OdradekKafkaBroker brokerListProperty(String name) {
    builderBeforeStart();
    listProperty = name;
    return this;
  }

  @Override
  public OdradekKafkaBroker adminTimeout(int seconds) {
    adminTimeoutSeconds = seconds;
    return this;
  }

  @Override
  public synchronized void afterPropertiesSet() {
    if (cluster == null) {
      cluster = builder.start();
      addressProperties =
          Stream.of(SPRING_EMBEDDED_KAFKA_BROKERS, listProperty)
              .filter(name -> !name.isBlank())
              .distinct()
              .collect(toMap(name -> name, name -> getBrokersAsString()));
      addressProperties.forEach(System::setProperty);
    }
  }

  /** Returns the properties that hold the brokers' addresses. */
  synchronized Map<String, String> addressProperties() {
    return addressProperties;
  }

  @Override
  public synchronized void destroy() {
    if (cluster != null) {
      addressProperties.forEach(System.getProperties()::remove);
      cluster().close();
      cluster = null;
    }
  }

  @Override
  public String getBrokersAsString() {
    return cluster().bootstrapServers();
  }

  @Override
  public Set<String> getTopics() {
    return new LinkedHashSet<>(topics);
  }

  @Override
  public int getPartitionsPerTopic() {
    return partitions;
  }

  @Override
  public void addTopics(String... names) {
    addTopics(withDefaults(names));
  }

  @Override
  public void addTopics(NewTopic... wanted) {
    addTopicsWithResults(wanted)
        .forEach(
            (name, failure) -> {
              if (failure != null) {
                throw new KafkaException("Could not add the topic " + name, failure);
              }
            });
  }

  @Override
  public Map<String, @Nullable Exception> addTopicsWithResults(String... names) {
    return addTopicsWithResults(withDefaults(names));
  }

  @Override
  public Map<String, @Nullable Exception> addTopicsWithResults(NewTopic... wanted) {
    Map<String, @Nullable Exception> failures = new HashMap<>();
    try (Admin admin = Admin.create(cluster().clientSettings())) {
      var options = new CreateTopicsOptions().timeoutMs(adminTimeoutSeconds * 1000);
      admin
          .createTopics(List.of(wanted), options)
          .values()
          .forEach((name, creation) -> failures.put(name, failureOf(creation)));
    }
    topics.addAll(failures.keySet());
    return failures;
  }

  private NewTopic[] withDefaults(String... names) {
    return Stream.of(names)
        .map(
            name ->
                new NewTopic(name, partitions, (short) Math.min(count, DEFAULT_REPLICATION_FACTOR)))
        .toArray(NewTopic[]::new);
  }

  private static @Nullable Exception failureOf(KafkaFuture<Void> creation) {
    try {
      creation.get();
      return null;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return e;
    } catch (ExecutionException e) {
      return e;
    }
  }

  @Override
  public void consumeFromAllEmbeddedTopics(Consumer<?, ?> consumer) {
    consumeFromAllEmbeddedTopics(consumer, false);
  }

  @Override
  public void consumeFromAllEmbeddedTopics(Consumer<?, ?> consumer, boolean seekToEnd) {
    consumeFromEmbeddedTopics(consumer, seekToEnd, topics.toArray(String[]::new));
  }

  @Override
  public void consumeFromAnEmbeddedTopic(Consumer<?, ?> consumer, String topic) {
    consumeFromEmbeddedTopics(consumer, false, topic);
  }

  @Override
  public void consumeFromAnEmbeddedTopic(Consumer<?, ?> consumer, boolean seekToEnd, String topic) {
    consumeFromEmbeddedTopics(consumer, seekToEnd, topic);
  }

  @Override
  public void consumeFromEmbeddedTopics(Consumer<?, ?> consumer, String... wanted) {
    consumeFromEmbeddedTopics(consumer, false, wanted);
  }

  @Override
  public void consumeFromEmbeddedTopics(
      Consumer<?, ?> consumer, boolean seekToEnd, String... wanted) {
    if (!topics.containsAll(List.of(wanted))) {
      throw new IllegalStateException(
          "Not all of %s are among the broker's topics, %s. Declare or add them first."
              .formatted(List.of(wanted), topics));
    }
    new ConsumerPositioner(consumer, seekToEnd).subscribeAndSeek(List.of(wanted));
  }
}
