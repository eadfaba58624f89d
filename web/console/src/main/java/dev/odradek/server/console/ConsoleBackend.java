package dev.odradek.server.console;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.platform.Clock;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.BrokerTopicMetrics;
import dev.odradek.server.api.StateChangeLogger;
import dev.odradek.server.api.share.ShareService;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.console.metrics.BrokerMetrics;
import dev.odradek.server.console.metrics.GroupCollector;
import dev.odradek.server.console.metrics.GroupLagCollector;
import dev.odradek.server.console.metrics.PartitionCollector;
import dev.odradek.server.console.metrics.RequestCollector;
import dev.odradek.server.console.metrics.TopicCollector;
import dev.odradek.server.console.query.AlterShareOffsetsCommand;
import dev.odradek.server.console.query.AlterShareOffsetsCommandHandler;
import dev.odradek.server.console.query.BrokerHealthQuery;
import dev.odradek.server.console.query.BrokerHealthQueryHandler;
import dev.odradek.server.console.query.CommitOffsetsCommand;
import dev.odradek.server.console.query.CommitOffsetsCommandHandler;
import dev.odradek.server.console.query.ConnectionsQuery;
import dev.odradek.server.console.query.ConnectionsQueryHandler;
import dev.odradek.server.console.query.ConsoleAuthorizer;
import dev.odradek.server.console.query.DeleteGroupCommand;
import dev.odradek.server.console.query.DeleteGroupCommandHandler;
import dev.odradek.server.console.query.DescribeGroupsQuery;
import dev.odradek.server.console.query.DescribeGroupsQueryHandler;
import dev.odradek.server.console.query.ExportQuery;
import dev.odradek.server.console.query.ExportQueryHandler;
import dev.odradek.server.console.query.FailedRequestsQuery;
import dev.odradek.server.console.query.FailedRequestsQueryHandler;
import dev.odradek.server.console.query.InternalRequestSender;
import dev.odradek.server.console.query.ListGroupsQuery;
import dev.odradek.server.console.query.ListGroupsQueryHandler;
import dev.odradek.server.console.query.LocalLeaders;
import dev.odradek.server.console.query.LogOffsetsQuery;
import dev.odradek.server.console.query.LogOffsetsQueryHandler;
import dev.odradek.server.console.query.MetadataReader;
import dev.odradek.server.console.query.OffsetsForTimeQuery;
import dev.odradek.server.console.query.OffsetsForTimeQueryHandler;
import dev.odradek.server.console.query.ProduceCommand;
import dev.odradek.server.console.query.ProduceCommandHandler;
import dev.odradek.server.console.query.QueryClient;
import dev.odradek.server.console.query.QueryDispatcher;
import dev.odradek.server.console.query.RecordsQuery;
import dev.odradek.server.console.query.RecordsQueryHandler;
import dev.odradek.server.console.query.RequestSummarizer;
import dev.odradek.server.console.view.ClientView;
import dev.odradek.server.console.view.ClusterView;
import dev.odradek.server.console.view.GroupView;
import dev.odradek.server.console.view.OffsetReset;
import dev.odradek.server.console.view.RecordView;
import dev.odradek.server.console.view.RecordWriter;
import dev.odradek.server.console.view.TopicExport;
import dev.odradek.server.console.view.TopicOperations;
import dev.odradek.server.console.view.TopicView;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.metrics.RequestMetrics;
import dev.odradek.server.network.RequestServices;
import dev.odradek.server.request.InterBrokerConnectionPool;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * Wires the console to one serving broker. It is the only console class that is given all the
 * broker's components, and it hands each query handler, view and collector the ones that it uses.
 *
 * <p>Those objects have no state of their own, so they are made anew for each request. A broker
 * that gets no HTTP request and no query therefore never loads their classes.
 */
public final class ConsoleBackend {
  private final BrokerConfig config;
  private final Supplier<TopicConfig> topicDefaults;
  private final Cluster cluster;
  private final ReplicaManager replicas;
  private final GroupCoordinator groups;
  private final ShareService shares;
  private final RequestServices services;
  private final BrokerTopicMetrics topicMetrics;
  private final StateChangeLogger stateChangeLogger;
  private final InterBrokerConnectionPool connections;
  private final Executor executor;
  private final Clock clock;

  public ConsoleBackend(
      BrokerConfig config,
      Supplier<TopicConfig> topicDefaults,
      Cluster cluster,
      ReplicaManager replicas,
      GroupCoordinator groups,
      ShareService shares,
      RequestServices services,
      BrokerTopicMetrics topicMetrics,
      StateChangeLogger stateChangeLogger,
      InterBrokerConnectionPool connections,
      Executor executor,
      Clock clock) {
    this.config = config;
    this.topicDefaults = topicDefaults;
    this.cluster = cluster;
    this.replicas = replicas;
    this.groups = groups;
    this.shares = shares;
    this.services = services;
    this.topicMetrics = topicMetrics;
    this.stateChangeLogger = stateChangeLogger;
    this.connections = connections;
    this.executor = executor;
    this.clock = clock;
  }

  public ConsoleAuthorizer authorizer() {
    return new ConsoleAuthorizer(services.authorizer());
  }

  QueryDispatcher queryDispatcher() {
    ConsoleAuthorizer authorizer = authorizer();
    RequestMetrics requestMetrics = services.requestMetrics();
    var summarizer = new RequestSummarizer(cluster, requestMetrics);
    var leaders = new LocalLeaders(replicas);
    return new QueryDispatcher()
        .register(
            BrokerHealthQuery.class,
            new BrokerHealthQueryHandler(
                authorizer, cluster, replicas, requestMetrics, topicMetrics))
        .register(
            ConnectionsQuery.class,
            new ConnectionsQueryHandler(config.nodeId(), authorizer, requestMetrics, summarizer))
        .register(
            FailedRequestsQuery.class,
            new FailedRequestsQueryHandler(config.nodeId(), authorizer, requestMetrics, summarizer))
        .register(LogOffsetsQuery.class, new LogOffsetsQueryHandler(authorizer, replicas))
        .register(OffsetsForTimeQuery.class, new OffsetsForTimeQueryHandler(authorizer, leaders))
        .register(RecordsQuery.class, new RecordsQueryHandler(authorizer, leaders, clock))
        .register(ExportQuery.class, new ExportQueryHandler(authorizer, leaders))
        .register(ListGroupsQuery.class, new ListGroupsQueryHandler(authorizer, groups))
        .register(
            DescribeGroupsQuery.class,
            new DescribeGroupsQueryHandler(authorizer, groups, shares, clock))
        .register(ProduceCommand.class, new ProduceCommandHandler(requestSender()))
        .register(CommitOffsetsCommand.class, new CommitOffsetsCommandHandler(requestSender()))
        .register(
            AlterShareOffsetsCommand.class, new AlterShareOffsetsCommandHandler(requestSender()))
        .register(DeleteGroupCommand.class, new DeleteGroupCommandHandler(requestSender()));
  }

  ClusterView clusterView(HttpPrincipal principal) {
    return new ClusterView(
        config.nodeId(), authorizer(), metadata(), queryClient(), clock, principal);
  }

  ClientView clientView(HttpPrincipal principal) {
    return new ClientView(authorizer(), metadata(), queryClient(), principal);
  }

  TopicView topicView(HttpPrincipal principal) {
    return new TopicView(authorizer(), metadata(), queryClient(), principal);
  }

  TopicOperations topicOperations(HttpPrincipal principal) {
    return new TopicOperations(requestSender(), principal);
  }

  RecordView recordView(HttpPrincipal principal) {
    return new RecordView(authorizer(), queryClient(), topicView(principal), principal);
  }

  RecordWriter recordWriter(HttpPrincipal principal) {
    return new RecordWriter(
        queryClient(), topicView(principal), topicDefaults.get(), clock, principal);
  }

  TopicExport topicExport(HttpPrincipal principal, TopicExport.Selection selection) {
    return new TopicExport(queryClient(), topicView(principal), principal, selection);
  }

  GroupView groupView(HttpPrincipal principal) {
    return new GroupView(config.nodeId(), authorizer(), metadata(), queryClient(), principal);
  }

  OffsetReset offsetReset(HttpPrincipal principal) {
    return new OffsetReset(
        authorizer(), queryClient(), topicView(principal), groupView(principal), principal);
  }

  BrokerMetrics brokerMetrics(HttpPrincipal principal) {
    List<String> listeners =
        config.listeners().stream().map(each -> each.bound().listener()).toList();
    return new BrokerMetrics(
        authorizer(),
        new RequestCollector(services.requestMetrics(), listeners),
        new PartitionCollector(config.nodeId(), cluster, replicas, stateChangeLogger),
        new TopicCollector(replicas, topicMetrics),
        new GroupCollector(groups, shares),
        new GroupLagCollector(config.nodeId(), queryClient(), groupView(principal)),
        principal);
  }

  private MetadataReader metadata() {
    return new MetadataReader(cluster);
  }

  private QueryClient queryClient() {
    return new QueryClient(queryDispatcher(), connections, cluster, executor, clock);
  }

  private InternalRequestSender requestSender() {
    return new InternalRequestSender(
        services.dispatchTable(), authorizer(), config.interBrokerListener(), executor);
  }
}
