package dev.odradek.server.jmx;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.platform.PeriodicTask;
import dev.odradek.platform.Threads;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.replica.Partition;
import dev.odradek.server.api.share.ShareService;
import dev.odradek.server.request.Route;
import java.lang.management.ManagementFactory;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All the beans of one broker, on the JDK's platform server.
 *
 * <p>Most beans read the broker's components when a client asks. What the broker does not count by
 * itself is counted by wrappers around its disk, its request handlers, its connections and its
 * client for other brokers. So a broker without JMX runs none of that code.
 */
public final class BrokerBeans implements ClusterListener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BrokerBeans.class);

  /** Limits the replicas that have beans of their own, to about 4,000 in a heap of 512 MiB. */
  private static final long HEAP_BYTES_PER_REPLICA = 128 << 10;

  private final int brokerId;
  private final Clock clock;
  private final BeanGroup root;
  private final ExecutorService thread = Threads.pool("jmx", 1);
  private final PeriodicTask sampling;
  private final PeriodicTask replicaUpdate;
  private final ServerBeans server;
  private final ControllerBeans controller;
  private final TopicBeans topics;
  private final FetcherBeans fetchers;
  private final SocketServerBeans sockets;
  private final QuotaBeans quotas;
  private final RequestBeans requests;
  private final GroupBeans groups;
  private final BeanGroups<Partition> partitions;
  private volatile ClusterSnapshot snapshot = ClusterSnapshot.empty("");
  private volatile @Nullable BeanSources sources;
  private boolean hasWarnedOfLimit;
  private boolean hasShareBeans;

  /**
   * Registers the beans that need no component, such as the broker's state.
   *
   * @param hasKafkaDomains false for the further brokers of a process, whose domains begin with
   *     "broker" and their id. Another key in each name would break the JMX exporter's rules
   */
  public BrokerBeans(
      int brokerId, boolean hasKafkaDomains, Clock clock, Supplier<BrokerState> state) {
    this.brokerId = brokerId;
    this.clock = clock;
    root =
        new BeanGroup(
            ManagementFactory.getPlatformMBeanServer(),
            hasKafkaDomains ? "kafka" : "broker" + brokerId,
            clock);
    server = new ServerBeans(root, brokerId, clock.wallMs(), state);
    controller = new ControllerBeans(root, brokerId);
    topics = new TopicBeans(root, () -> snapshot);
    fetchers = new FetcherBeans(root, brokerId);
    sockets = new SocketServerBeans(root, clock);
    quotas = new QuotaBeans(root, clock);
    groups = new GroupBeans(root, clock);
    requests = new RequestBeans(root, clock, List.of(topics, sockets, groups));
    partitions =
        new BeanGroups<>(
            root,
            (partition, beans) ->
                new PartitionBeans(partition, requireNonNull(sources).replicas()).register(beans));
    replicaUpdate = new PeriodicTask(clock, thread, this::updateReplicas);
    sampling = new PeriodicTask(clock, thread, this::sample).every(Rate.SAMPLE_INTERVAL_MS);
  }

  public Disk observing(Disk disk) {
    return new FlushTimingDisk(disk, root, clock);
  }

  public InterBrokerClient observing(InterBrokerClient client) {
    return fetchers.observing(client);
  }

  public Route<?> observing(Route<?> route) {
    return requests.observing(route);
  }

  /** Registers the other beans. Call it after the first snapshot, and before the first client. */
  public void export(BeanSources serving) {
    server.register(serving.replicas().snapshot().clusterId());
    new ReplicaManagerBeans(brokerId, serving.replicas(), serving.stateChangeLogger())
        .register(root);
    new LogManagerBeans(serving.replicas(), serving.logTasks()).register(root);
    topics.register(serving.topicMetrics(), serving.replicas());
    groups.register(serving.groups());
    sockets.register(serving.socketServer(), serving.config());
    serving.quotas().setUsageListener(quotas);
    sources = serving;
    replicaUpdate.runSoon();
  }

  @Override
  public void onChange(ClusterSnapshot next) {
    snapshot = next;
    controller.onChange(next);
    replicaUpdate.runSoon();
  }

  private void sample() {
    root.sampleRates();
    sockets.updateClientSoftware();
    quotas.removeIdleClients();
    // A replica that goes offline leaves without a new snapshot.
    updateReplicas();
  }

  private void updateReplicas() {
    BeanSources serving = sources;
    if (serving != null) {
      List<Partition> hosted = serving.replicas().all();
      Set<Partition> shown = withinLimit(hosted, serving.heapBytes() / HEAP_BYTES_PER_REPLICA);
      topics.setPartitions(hosted, shown);
      fetchers.setPartitions(
          hosted, shown, serving.replicas().snapshot(), serving.config().interBrokerListener());
      partitions.setMembers(shown);
      addShareBeans(serving.shares());
    }
  }

  /** The first use of share groups creates their state topic, and so brings a snapshot. */
  private void addShareBeans(ShareService shares) {
    ShareService.Components used = shares.componentsIfUsed();
    if (used != null && !hasShareBeans) {
      hasShareBeans = true;
      new ShareBeans(used).register(root);
    }
  }

  private Set<Partition> withinLimit(List<Partition> hosted, long limit) {
    if (hosted.size() <= limit) {
      return Set.copyOf(hosted);
    }
    if (!hasWarnedOfLimit) {
      hasWarnedOfLimit = true;
      LOG.warn(
          "Only the first {} of broker {}'s {} replicas have JMX beans of their own. The totals include all. A larger heap raises the limit",
          limit,
          brokerId,
          hosted.size());
    }
    return hosted.stream()
        .sorted(
            Comparator.comparing((Partition each) -> each.name().topic())
                .thenComparingInt(each -> each.name().partition()))
        .limit(limit)
        .collect(toSet());
  }

  @Override
  public void close() {
    sampling.close();
    replicaUpdate.close();
    Threads.shutdownAndAwait(thread);
    root.close();
  }
}
