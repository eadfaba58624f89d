package dev.odradek.testkit.spring;

import dev.odradek.testkit.EmbeddedCluster;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Function;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.log.LogAccessor;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/**
 * Replaces spring-kafka-test's {@code EmbeddedKafkaKraftBroker}. Configure it, start it with {@link
 * #afterPropertiesSet} and stop it with {@link #destroy}, as Spring does with a bean. It publishes
 * its addresses in the same system properties as that class, and throws the same exceptions.
 */
public final class OdradekKafkaBroker implements EmbeddedKafkaBroker {
  static final String BOOT_PROPERTY = "spring.kafka.bootstrap-servers";
  private static final LogAccessor LOG = new LogAccessor(OdradekKafkaBroker.class);

  private final ClusterSpec spec;
  private final TopicCreator creator;
  private final Set<String> topics = new CopyOnWriteArraySet<>();
  private final Map<String, String> addressProperties = new HashMap<>();
  private @Nullable String listProperty = BOOT_PROPERTY;
  private volatile @Nullable EmbeddedCluster cluster;

  /** Describes a cluster of {@code count} brokers, whose topics each have that many partitions. */
  public OdradekKafkaBroker(int count, int partitions, String @Nullable ... topics) {
    this(new ClusterSpec(count, partitions, true), topics == null ? List.of() : List.of(topics));
  }

  OdradekKafkaBroker(ClusterSpec spec, List<String> topics) {
    this.spec = spec;
    this.topics.addAll(topics);
    creator = new TopicCreator(spec, this::newAdmin);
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

  private void requireRunning() {
    Assert.notNull(cluster, BROKER_NEEDED);
  }

  private void warnIfRunning(String method) {
    if (cluster != null) {
      LOG.warn(
          method + "() has no effect on a running broker. Call it before afterPropertiesSet().");
    }
  }

  @Override
  public OdradekKafkaBroker kafkaPorts(int... ports) {
    warnIfRunning("kafkaPorts");
    spec.ports(Arrays.equals(ports, new int[] {0}) ? new int[spec.count] : ports);
    return this;
  }

  @Override
  public OdradekKafkaBroker brokerProperties(Map<String, String> properties) {
    warnIfRunning("brokerProperties");
    spec.properties.putAll(properties);
    return this;
  }

  /** Sets one config on every broker. */
  public OdradekKafkaBroker brokerProperty(String name, Object value) {
    return brokerProperties(Map.of(name, value.toString()));
  }

  @Override
  public OdradekKafkaBroker brokerListProperty(@Nullable String name) {
    warnIfRunning("brokerListProperty");
    listProperty = name == null ? System.getProperty(BROKER_LIST_PROPERTY) : name;
    return this;
  }

  @Override
  public OdradekKafkaBroker adminTimeout(int seconds) {
    creator.timeoutSeconds = seconds;
    return this;
  }

  /** The same as {@link #adminTimeout}, as a bean property. */
  public void setAdminTimeout(int seconds) {
    adminTimeout(seconds);
  }

  @Override
  public synchronized void afterPropertiesSet() {
    if (cluster != null) {
      return;
    }
    cluster = spec.start(spec.canDeclareTopics() ? topics : Set.of());
    if (!spec.canDeclareTopics()) {
      try {
        addTopics(topics.toArray(String[]::new));
      } catch (RuntimeException e) {
        destroy();
        throw e;
      }
    }
    addressProperties.put(SPRING_EMBEDDED_KAFKA_BROKERS, getBrokersAsString());
    if (StringUtils.hasText(listProperty)) {
      addressProperties.put(listProperty, getBrokersAsString());
    }
    addressProperties.forEach(System::setProperty);
  }

  /** Returns the properties that hold the brokers' addresses. */
  synchronized Map<String, Object> addressProperties() {
    return new HashMap<>(addressProperties);
  }

  @Override
  public synchronized void destroy() {
    EmbeddedCluster running = cluster;
    if (running != null) {
      cluster = null;
      // Spring's KRaft broker leaves the properties, and later contexts may have placeholders for
      // them.
      if (!spec.isKraft) {
        addressProperties.forEach(System.getProperties()::remove);
      }
      running.close();
    }
  }

  @Override
  public String getBrokersAsString() {
    requireRunning();
    String servers = cluster().bootstrapServers();
    return spec.isKraft ? servers : servers.replace("localhost:", LOOPBACK + ":");
  }

  /** Runs the callback with an admin client, which is closed afterwards. */
  public void doWithAdmin(java.util.function.Consumer<AdminClient> callback) {
    try (AdminClient admin = newAdmin()) {
      callback.accept(admin);
    }
  }

  /** Returns the result of the callback, whose admin client is closed afterwards. */
  public <T> T doWithAdminFunction(Function<AdminClient, T> callback) {
    try (AdminClient admin = newAdmin()) {
      return callback.apply(admin);
    }
  }

  private AdminClient newAdmin() {
    requireRunning();
    return AdminClient.create(cluster().clientSettings());
  }

  @Override
  public Set<String> getTopics() {
    return new LinkedHashSet<>(topics);
  }

  @Override
  public int getPartitionsPerTopic() {
    return spec.partitions;
  }

  @Override
  public void addTopics(String... names) {
    TopicCreator.requireCreated(creator.create(names));
    topics.addAll(List.of(names));
  }

  @Override
  public void addTopics(NewTopic... wanted) {
    TopicCreator.requireCreated(addTopicsWithResults(wanted));
  }

  @Override
  public Map<String, @Nullable Exception> addTopicsWithResults(String... names) {
    requireRunning();
    topics.addAll(List.of(names));
    return creator.create(names);
  }

  @Override
  public Map<String, @Nullable Exception> addTopicsWithResults(NewTopic... wanted) {
    requireRunning();
    for (NewTopic topic : wanted) {
      Assert.isTrue(topics.add(topic.name()), () -> "The topic already exists: " + topic.name());
      creator.requireEnoughBrokers(topic);
    }
    return creator.create(List.of(wanted));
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
          "Some of %s are not in embedded topic list %s. Declare or add them first."
              .formatted(List.of(wanted), topics));
    }
    new ConsumerPositioner(consumer, seekToEnd).subscribeAndSeek(List.of(wanted));
  }
}
