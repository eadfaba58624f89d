package dev.odradek.assurance.differential;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.AlterPartitionReassignmentsRequest;
import dev.odradek.protocol.message.AlterReplicaLogDirsRequest;
import dev.odradek.protocol.message.CreatePartitionsRequest;
import dev.odradek.protocol.message.CreateTopicsRequest;
import dev.odradek.protocol.message.CreateTopicsRequest.CreatableReplicaAssignment;
import dev.odradek.protocol.message.CreateTopicsRequest.CreatableTopic;
import dev.odradek.protocol.message.CreateTopicsRequest.CreatableTopicConfig;
import dev.odradek.protocol.message.CreateTopicsResponse;
import dev.odradek.protocol.message.DeleteTopicsRequest;
import dev.odradek.protocol.message.DescribeLogDirsRequest;
import dev.odradek.protocol.message.DescribeTopicPartitionsRequest;
import dev.odradek.protocol.message.ElectLeadersRequest;
import dev.odradek.protocol.message.ListPartitionReassignmentsRequest;
import dev.odradek.protocol.message.MetadataRequest;
import java.util.List;

/** Generates requests about topics, their partitions and their replicas. */
record TopicRequests(EpisodeContext context) {
  private static final int TIMEOUT_MS = 30_000;

  GeneratedRequest createFirst() {
    var special =
        context.any(
            "cleanup.policy=compact",
            "message.timestamp.type=LogAppendTime",
            "compression.type=gzip",
            "compression.type=uncompressed",
            "max.message.bytes=100",
            "message.timestamp.before.max.ms=1000",
            "min.insync.replicas=2");
    return create(
        new CreateTopicsRequest()
            .topics(
                List.of(
                    topic(context.topics().get(0)),
                    topic(context.topics().get(1)).configs(List.of(entry(special))))));
  }

  GeneratedRequest create() {
    return create(
        new CreateTopicsRequest()
            .validateOnly(context.oneIn(5))
            .topics(context.some(this::newTopic)));
  }

  private GeneratedRequest create(CreateTopicsRequest request) {
    return GeneratedRequest.of(
        request,
        CreateTopicsResponse.class,
        response ->
            response.topics().stream()
                .filter(
                    topic ->
                        topic.errorCode() == NONE
                            && !topic.topicId().equals(Uuid.ZERO)
                            && !request.validateOnly())
                .forEach(topic -> context.topicIds.put(topic.name(), topic.topicId())));
  }

  private static CreatableTopic topic(String name) {
    return new CreatableTopic()
        .name(name)
        .numPartitions(EpisodeContext.PARTITIONS)
        .replicationFactor((short) 1);
  }

  private CreatableTopic newTopic() {
    CreatableTopic topic =
        topic(
            context.oneIn(2)
                ? context.topic()
                : context.prefix + context.any("d", "d.1", "d_1", "x".repeat(250)));
    if (context.oneIn(3)) {
      topic
          .numPartitions(-1)
          .replicationFactor((short) -1)
          .assignments(
              context.partitions().stream()
                  .map(
                      index ->
                          new CreatableReplicaAssignment()
                              .partitionIndex(index)
                              .brokerIds(List.of(1)))
                  .toList());
    }
    return context.oneIn(2)
        ? topic
        : topic.configs(context.some(() -> entry(context.pick(ConfigRequests.TOPIC_CONFIGS))));
  }

  private static CreatableTopicConfig entry(String line) {
    return new CreatableTopicConfig()
        .name(ConfigRequests.nameIn(line))
        .value(ConfigRequests.valueIn(line));
  }

  GeneratedRequest delete() {
    List<String> names = context.some(() -> context.pick(context.topics()));
    return GeneratedRequest.of(
        new DeleteTopicsRequest()
            .timeoutMs(TIMEOUT_MS)
            .topicNames(names)
            .topics(
                names.stream()
                    .map(
                        name ->
                            context.oneIn(2)
                                ? new DeleteTopicsRequest.DeleteTopicState().name(name)
                                : new DeleteTopicsRequest.DeleteTopicState()
                                    .topicId(context.idOf(name)))
                    .toList()));
  }

  GeneratedRequest grow() {
    var onlyBroker =
        List.of(new CreatePartitionsRequest.CreatePartitionsAssignment().brokerIds(List.of(1)));
    return GeneratedRequest.of(
        new CreatePartitionsRequest()
            .timeoutMs(TIMEOUT_MS)
            .validateOnly(context.oneIn(3))
            .topics(
                context.some(
                    () ->
                        new CreatePartitionsRequest.CreatePartitionsTopic()
                            .name(context.topic())
                            .count(context.any(3, 3, 4))
                            .assignments(context.oneIn(3) ? onlyBroker : null))));
  }

  GeneratedRequest metadata(int version) {
    boolean isById = version >= 12 && context.oneIn(3);
    var topics =
        context.some(context::topic).stream()
            .map(
                name ->
                    isById
                        ? new MetadataRequest.MetadataRequestTopic()
                            .name(null)
                            .topicId(context.idOf(name))
                        : new MetadataRequest.MetadataRequestTopic().name(name))
            .toList();
    return GeneratedRequest.of(
        new MetadataRequest()
            .topics(version > 0 && context.oneIn(8) ? null : topics)
            .allowAutoTopicCreation(context.oneIn(2))
            .includeClusterAuthorizedOperations(context.oneIn(2))
            .includeTopicAuthorizedOperations(context.oneIn(2)));
  }

  GeneratedRequest describe() {
    List<String> names = context.some(context::topic);
    return GeneratedRequest.of(
        new DescribeTopicPartitionsRequest()
            .responsePartitionLimit(context.any(1, 2, 3, 2000))
            .topics(
                names.stream()
                    .map(name -> new DescribeTopicPartitionsRequest.TopicRequest().name(name))
                    .toList())
            .cursor(
                context.oneIn(2)
                    ? null
                    : new DescribeTopicPartitionsRequest.Cursor()
                        .topicName(context.pick(names))
                        .partitionIndex(context.partition())));
  }

  GeneratedRequest describeLogDirs() {
    return GeneratedRequest.of(
        new DescribeLogDirsRequest()
            .topics(
                context.oneIn(4)
                    ? null
                    : context.some(
                        () ->
                            new DescribeLogDirsRequest.DescribableLogDirTopic()
                                .topic(context.topic())
                                .partitions(context.partitions()))));
  }

  GeneratedRequest alterReplicaLogDirs() {
    return GeneratedRequest.of(
        new AlterReplicaLogDirsRequest()
            .dirs(
                List.of(
                    new AlterReplicaLogDirsRequest.AlterReplicaLogDir()
                        .path("/no/such/folder")
                        .topics(
                            context.some(
                                () ->
                                    new AlterReplicaLogDirsRequest.AlterReplicaLogDirTopic()
                                        .name(context.topic())
                                        .partitions(context.partitions()))))));
  }

  GeneratedRequest elect() {
    return GeneratedRequest.of(
        new ElectLeadersRequest()
            .electionType((byte) context.random.nextInt(2))
            .topicPartitions(
                context.oneIn(5)
                    ? null
                    : context.some(
                        () ->
                            new ElectLeadersRequest.TopicPartitions()
                                .topic(context.topic())
                                .partitions(context.partitions()))));
  }

  GeneratedRequest reassign() {
    var move =
        new AlterPartitionReassignmentsRequest.ReassignablePartition()
            .partitionIndex(context.partition())
            .replicas(
                context.oneIn(3)
                    ? null
                    : context.pick(List.of(List.of(1), List.of(1), List.of(1, 2), List.of(-1))));
    return GeneratedRequest.of(
        new AlterPartitionReassignmentsRequest()
            .topics(
                List.of(
                    new AlterPartitionReassignmentsRequest.ReassignableTopic()
                        .name(context.topic())
                        .partitions(List.of(move)))));
  }

  GeneratedRequest listReassignments() {
    return GeneratedRequest.of(
        new ListPartitionReassignmentsRequest()
            .topics(
                context.oneIn(3)
                    ? null
                    : context.some(
                        () ->
                            new ListPartitionReassignmentsRequest.ListPartitionReassignmentsTopics()
                                .name(context.topic())
                                .partitionIndexes(context.partitions()))));
  }
}
