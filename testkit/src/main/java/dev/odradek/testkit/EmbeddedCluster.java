package dev.odradek.testkit;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Brokers in this JVM, which any Kafka client can reach and which a test can break.
 *
 * <pre>{@code
 * try (var kafka = EmbeddedCluster.builder().brokers(3).topic("orders", 3).start()) {
 *   var producer = new KafkaProducer<>(kafka.clientSettings(), keys, values);
 *   kafka.leaderOf("orders", 0).kill();
 * }
 * }</pre>
 *
 * <p>Any thread may call any method, and no argument may be null. A bad argument is an {@link
 * IllegalArgumentException}. A call that does not fit the cluster's state, such as one for a topic
 * that does not exist or any after {@link #close}, is an {@link IllegalStateException}. A wait that
 * runs out of time is an {@link AssertionError} that says what it saw instead.
 */
public interface EmbeddedCluster extends AutoCloseable {
  /** Starts one broker, on a free port and a temporary folder. */
  static EmbeddedCluster start() {
    return builder().start();
  }

  /** Begins to describe a cluster. */
  static Builder builder() {
    return IsolatingClassLoader.newBuilder();
  }

  /** Describes a cluster. It is for one thread, and can start any number of clusters. */
  interface Builder {
    /** How many brokers, from 1 to 32. Their ids start at 1. There is one by default. */
    Builder brokers(int count);

    /**
     * Declares a topic, with a replica on each broker up to three. One that the data folder has
     * already is left as it is.
     */
    default Builder topic(String name, int partitions) {
      return topic(name, partitions, Map.of());
    }

    /** Declares a topic with settings of its own, such as {@code cleanup.policy}. */
    Builder topic(String name, int partitions, Map<String, String> settings);

    /**
     * Gives every broker a setting, as a line of Kafka's {@code server.properties} would. A name
     * that Kafka does not have is refused, as are {@code zookeeper.connect} and ids other than 1.
     */
    Builder setting(String name, String value);

    /** Fixes the ports, one for each broker. 0 stands for a free one, as all are by default. */
    Builder ports(int... ports);

    /**
     * Keeps the data in this folder, where a later cluster finds it. By default, it is deleted at
     * the end.
     */
    Builder dataFolder(Path folder);

    /**
     * Adds a user, and so makes every client log in: with SCRAM-SHA-256, SCRAM-SHA-512 or PLAIN.
     * {@link #clientSettings} logs in as the first user.
     */
    Builder user(String name, String password);

    /**
     * Makes every client use TLS, with a new certificate authority that {@link #clientSettings}
     * trusts.
     */
    Builder tls();

    /** Serves no API or version that came after a release of Apache Kafka, from "0.9" to "4.4". */
    Builder poseAs(String kafkaRelease);

    /**
     * Returns once topics, groups and transactions can be used. If it cannot, as when a port is
     * taken, it throws and leaves nothing behind.
     */
    EmbeddedCluster start();
  }

  /** The addresses of all brokers, with commas. They stay the same through restarts. */
  String bootstrapServers();

  /**
   * A new map, to add to, with what a Java client needs to get in: the addresses, and any TLS and
   * login.
   */
  Map<String, Object> clientSettings();

  /** The broker with this id, running or not. */
  EmbeddedBroker broker(int id);

  /** All brokers, by id. */
  List<EmbeddedBroker> brokers();

  /** Makes a topic, with a replica on each running broker up to three. */
  default void createTopic(String name, int partitions) {
    createTopic(name, partitions, Map.of());
  }

  /** Makes a topic with settings of its own. */
  void createTopic(String name, int partitions, Map<String, String> settings);

  /**
   * What a {@code read_committed} consumer would get from the topic now, by partition and then by
   * offset. Every partition needs a leader that is not paused.
   */
  List<TopicRecord> records(String topic);

  /** The broker that leads a partition now. */
  EmbeddedBroker leaderOf(String topic, int partition);

  /** The broker that coordinates a consumer group now, or would if the group existed. */
  EmbeddedBroker coordinatorOf(String groupId);

  /** The broker that coordinates a producer's transactions now, or would. */
  EmbeddedBroker transactionCoordinatorOf(String transactionalId);

  /**
   * Returns once the broker leads the partition, as its preferred replica. If it has no replica, it
   * takes over the last one.
   */
  void moveLeader(String topic, int partition, int brokerId);

  /**
   * Moves a group's coordinator, and with it that of the groups which share its partition of the
   * offsets topic.
   */
  void moveCoordinator(String groupId, int brokerId);

  /** Moves the coordinator of a transactional id, and of those which share its partition. */
  void moveTransactionCoordinator(String transactionalId, int brokerId);

  /**
   * Lets nothing pass between two brokers until {@link #healLink}. Clients still reach both, and
   * neither is taken for dead.
   */
  void cutLink(int brokerId, int otherBrokerId);

  /** Undoes {@link #cutLink}. */
  void healLink(int brokerId, int otherBrokerId);

  /** Begins a rule for clients' requests of any API. */
  Requests requests();

  /** Begins a rule for one API, named as in Kafka's protocol guide: "Produce", "OffsetCommit". */
  Requests requests(String api);

  /** Waits up to 30 seconds, as {@link #awaitStable(String, int, Duration)}. */
  default void awaitStable(String groupId, int members) {
    awaitStable(groupId, members, IsolatingClassLoader.DEFAULT_WAIT);
  }

  /**
   * Waits until the group has exactly so many members, and has finished dealing out its partitions.
   */
  void awaitStable(String groupId, int members, Duration timeout);

  /** Waits up to 30 seconds, as {@link #awaitCaughtUp(String, String, Duration)}. */
  default void awaitCaughtUp(String groupId, String topic) {
    awaitCaughtUp(groupId, topic, IsolatingClassLoader.DEFAULT_WAIT);
  }

  /**
   * Waits until the group has committed offsets past every record of the topic, and no transaction
   * is open in it.
   */
  void awaitCaughtUp(String groupId, String topic, Duration timeout);

  /** Waits up to 30 seconds, as {@link #awaitRecords(String, int, Duration)}. */
  default List<TopicRecord> awaitRecords(String topic, int count) {
    return awaitRecords(topic, count, IsolatingClassLoader.DEFAULT_WAIT);
  }

  /** Waits until the topic exists and has at least so many {@link #records}, and gives them all. */
  List<TopicRecord> awaitRecords(String topic, int count, Duration timeout);

  /** Waits up to 30 seconds, as {@link #awaitInSync(String, Duration)}. */
  default void awaitInSync(String topic) {
    awaitInSync(topic, IsolatingClassLoader.DEFAULT_WAIT);
  }

  /** Waits until every replica of the topic is in sync, and holds all that its leader does. */
  void awaitInSync(String topic, Duration timeout);

  /**
   * Moves the brokers' clock ahead, and returns once what has run out of time is gone: records past
   * their retention, members' sessions, open transactions, idle groups' offsets and paused brokers.
   *
   * <p>Clients keep their own clocks. So members that are alive lose their sessions too, and join
   * again, and a record that a producer stamps afterwards is as old as the clock is ahead.
   */
  void advanceClock(Duration step);

  /**
   * Compacts all that the topic has committed, however young it is. Its {@code cleanup.policy} has
   * to include {@code compact}. Tombstones go at a later call, once {@code delete.retention.ms} has
   * passed.
   */
  void compact(String topic);

  /**
   * Lines for people to read, on brokers, topics, groups, lag, rules and the last refused requests.
   * Their form may change.
   */
  String describe();

  /**
   * Stops every broker, and leaves no thread, port or temporary file. A second call does nothing.
   */
  @Override
  void close();
}
