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
  /** Starts one broker, on a free port and in a temporary directory. */
  static EmbeddedCluster start() {
    return builder().start();
  }

  /** Returns a builder for a cluster. */
  static Builder builder() {
    return IsolatingClassLoader.newBuilder();
  }

  /** Describes a cluster. A builder is not thread-safe, and can start any number of clusters. */
  interface Builder {
    /** Sets the number of brokers, from 1 to 32. The default is one. Their ids start at 1. */
    Builder brokers(int count);

    /**
     * Declares a topic, with a replica on each broker up to three. A topic that already exists in
     * the {@link #dataFolder} is left as it is.
     */
    default Builder topic(String name, int partitions) {
      return topic(name, partitions, Map.of());
    }

    /** Declares a topic with its own configs, such as {@code cleanup.policy}. */
    Builder topic(String name, int partitions, Map<String, String> settings);

    /**
     * Declares a topic as {@code name[:partitions[:replicas]][:config=value]...}, such as {@code
     * "prices:3:cleanup.policy=compact"}. The partitions default to {@code num.partitions}.
     */
    Builder topic(String declaration);

    /**
     * Adds a JSON Lines file of records, or a folder of such files, that {@link #start} writes. A
     * line is such as <code>{"topic": "orders", "key": "alice", "value": {"tea": 2}}</code>. A
     * topic that is not declared is created, and one that has records in the {@link #dataFolder} is
     * left as it is.
     */
    Builder seed(Path fileOrFolder);

    /**
     * Sets a config on every broker, as a line of Kafka's {@code server.properties} would. A name
     * that Kafka does not have is rejected, as is {@code zookeeper.connect}. The brokers' ids count
     * from {@code broker.id}. Several brokers take their racks in turn from a {@code broker.rack}
     * such as "a,b,c".
     */
    Builder setting(String name, String value);

    /** Sets the ports, one for each broker. 0 means a free port, which is the default. */
    Builder ports(int... ports);

    /**
     * Keeps the data in this directory, where a later cluster finds it. By default, the data is
     * deleted when the cluster closes.
     */
    Builder dataFolder(Path folder);

    /**
     * Adds a user. Every client then has to authenticate, with SCRAM-SHA-256, SCRAM-SHA-512 or
     * PLAIN. {@link #clientSettings} has the credentials of the first user.
     */
    Builder user(String name, String password);

    /**
     * Makes every client use TLS, with a new certificate authority that {@link #clientSettings}
     * trusts.
     */
    Builder tls();

    /**
     * Emulates a release of Apache Kafka, from "0.9" to "4.4", by serving no API or version that
     * came after it.
     */
    Builder poseAs(String kafkaRelease);

    /**
     * Starts the cluster, and returns once topics, groups and transactions can be used. If that
     * fails, as when a port is taken, it throws and leaves nothing behind.
     */
    EmbeddedCluster start();
  }

  /**
   * Returns the addresses of all brokers, separated by commas. They stay the same through restarts.
   */
  String bootstrapServers();

  /**
   * Returns a new, mutable map of the configs that a Java client needs to connect: the addresses,
   * and any TLS and SASL configs.
   */
  Map<String, Object> clientSettings();

  /** Returns the broker with this id, running or not. */
  EmbeddedBroker broker(int id);

  /** Returns all brokers, in the order of their ids. */
  List<EmbeddedBroker> brokers();

  /** Creates a topic, with a replica on each running broker up to three. */
  default void createTopic(String name, int partitions) {
    createTopic(name, partitions, Map.of());
  }

  /** Creates a topic with its own configs. */
  void createTopic(String name, int partitions, Map<String, String> settings);

  /**
   * Returns what a {@code read_committed} consumer would get from the topic now, ordered by
   * partition and then by offset. Every partition needs a leader that is not paused.
   */
  List<TopicRecord> records(String topic);

  /** Returns the current leader of a partition. */
  EmbeddedBroker leaderOf(String topic, int partition);

  /** Returns the broker that coordinates a consumer group, or would if the group existed. */
  EmbeddedBroker coordinatorOf(String groupId);

  /** Returns the broker that coordinates a transactional id, or would if the id were in use. */
  EmbeddedBroker transactionCoordinatorOf(String transactionalId);

  /**
   * Makes a broker the leader and the preferred replica of a partition. If the broker has no
   * replica, it replaces the last one in the assignment.
   */
  void moveLeader(String topic, int partition, int brokerId);

  /**
   * Moves a group's coordinator. All groups on the same partition of {@code __consumer_offsets}
   * move with it.
   */
  void moveCoordinator(String groupId, int brokerId);

  /**
   * Moves the coordinator of a transactional id. All ids on the same partition of {@code
   * __transaction_state} move with it.
   */
  void moveTransactionCoordinator(String transactionalId, int brokerId);

  /**
   * Blocks all traffic between two brokers until {@link #healLink}. Clients still reach both, and
   * both stay registered in the cluster.
   */
  void cutLink(int brokerId, int otherBrokerId);

  /** Undoes {@link #cutLink}. */
  void healLink(int brokerId, int otherBrokerId);

  /** Begins a rule for client requests of any API. */
  Requests requests();

  /** Begins a rule for one API, named as in Kafka's protocol guide: "Produce", "OffsetCommit". */
  Requests requests(String api);

  /** Waits up to 30 seconds, as {@link #awaitStable(String, int, Duration)}. */
  default void awaitStable(String groupId, int members) {
    awaitStable(groupId, members, IsolatingClassLoader.DEFAULT_WAIT);
  }

  /** Waits until the group has exactly that many members, and has finished rebalancing. */
  void awaitStable(String groupId, int members, Duration timeout);

  /** Waits up to 30 seconds, as {@link #awaitCaughtUp(String, String, Duration)}. */
  default void awaitCaughtUp(String groupId, String topic) {
    awaitCaughtUp(groupId, topic, IsolatingClassLoader.DEFAULT_WAIT);
  }

  /**
   * Waits until the group has committed offsets past every record of the topic, and no transaction
   * is open in it. A share group has to have finished every record: accepted it, rejected it, or
   * reached its delivery limit.
   */
  void awaitCaughtUp(String groupId, String topic, Duration timeout);

  /** Waits up to 30 seconds, as {@link #awaitRecords(String, int, Duration)}. */
  default List<TopicRecord> awaitRecords(String topic, int count) {
    return awaitRecords(topic, count, IsolatingClassLoader.DEFAULT_WAIT);
  }

  /**
   * Waits until the topic exists and has at least that many {@link #records}, and returns all of
   * them.
   */
  List<TopicRecord> awaitRecords(String topic, int count, Duration timeout);

  /** Waits up to 30 seconds, as {@link #awaitInSync(String, Duration)}. */
  default void awaitInSync(String topic) {
    awaitInSync(topic, IsolatingClassLoader.DEFAULT_WAIT);
  }

  /** Waits until every replica of the topic is in the ISR, and has all of its leader's records. */
  void awaitInSync(String topic, Duration timeout);

  /**
   * Moves the brokers' clock forward, and returns once everything that expires in that time is
   * gone: records past their retention, members' sessions, share consumers' locks, transactions
   * past their timeout, idle groups' offsets and the sessions of paused brokers.
   *
   * <p>Clients keep their own clocks. So live members lose their sessions too, and rejoin. A record
   * that is written afterwards keeps its producer's timestamp, and is as young as any new record.
   */
  void advanceClock(Duration step);

  /**
   * Stages faults until {@link #stopChaos}, a reset or the close: moves of leaders and
   * coordinators, restarts, lost replies, dropped connections, delays and rebalances. Any Kafka
   * cluster may show them, and no committed record is lost.
   *
   * <p>The same seed and number of brokers give the same schedule. Both are in {@link #describe},
   * and in the error of a wait that runs out of time.
   */
  void startChaos(long seed);

  /** Ends the chaos, if there is any. Every broker that it has stopped is running again. */
  void stopChaos();

  /**
   * Puts the cluster back to how it started: the declared topics with their seeds, and no other
   * topic, group, transaction, rule or fault. Users, ACLs, quotas and configs are those of the
   * start, and the clock shows the real time.
   *
   * <p>The addresses stay, and open clients carry on. A consumer keeps its partitions, and starts
   * again as its {@code auto.offset.reset} says: at the first record, or after the seeds.
   */
  void reset();

  /**
   * Compacts all of the topic's committed records, however recent they are. The topic's {@code
   * cleanup.policy} has to include {@code compact}. Tombstones are removed by a later call, once
   * {@code delete.retention.ms} has passed.
   */
  void compact(String topic);

  /**
   * Returns a readable report on brokers, topics, groups, lag, rules, the latest failed requests,
   * the clock and chaos. Its format may change.
   */
  String describe();

  /**
   * Stops every broker, and leaves no thread, port or temporary file. A second call does nothing.
   */
  @Override
  void close();
}
