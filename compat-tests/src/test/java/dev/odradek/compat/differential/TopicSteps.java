package dev.odradek.compat.differential;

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

/** Requests about topics, their partitions and where those are. */
record TopicSteps(Cast cast) {
  private static final int TIMEOUT_MS = 30_000;

  Step createFirst() {
    var special =
        cast.any(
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
                    topic(cast.topics().get(0)),
                    topic(cast.topics().get(1)).configs(List.of(setting(special))))));
  }

  Step create() {
    return create(
        new CreateTopicsRequest().validateOnly(cast.oneIn(5)).topics(cast.some(this::newTopic)));
  }

  private Step create(CreateTopicsRequest request) {
    return Step.of(
        request,
        CreateTopicsResponse.class,
        reply ->
            reply.topics().stream()
                .filter(
                    topic ->
                        topic.errorCode() == NONE
                            && !topic.topicId().equals(Uuid.ZERO)
                            && !request.validateOnly())
                .forEach(topic -> cast.topicIds.put(topic.name(), topic.topicId())));
  }

  private static CreatableTopic topic(String name) {
    return new CreatableTopic()
        .name(name)
        .numPartitions(Cast.PARTITIONS)
        .replicationFactor((short) 1);
  }

  private CreatableTopic newTopic() {
    CreatableTopic topic =
        topic(
            cast.oneIn(2)
                ? cast.topic()
                : cast.prefix + cast.any("d", "d.1", "d_1", "x".repeat(250)));
    if (cast.oneIn(3)) {
      topic
          .numPartitions(-1)
          .replicationFactor((short) -1)
          .assignments(
              cast.partitions().stream()
                  .map(
                      index ->
                          new CreatableReplicaAssignment()
                              .partitionIndex(index)
                              .brokerIds(List.of(1)))
                  .toList());
    }
    return cast.oneIn(2)
        ? topic
        : topic.configs(cast.some(() -> setting(cast.pick(SettingSteps.OF_TOPICS))));
  }

  private static CreatableTopicConfig setting(String line) {
    return new CreatableTopicConfig()
        .name(SettingSteps.nameIn(line))
        .value(SettingSteps.valueIn(line));
  }

  Step delete() {
    List<String> names = cast.some(() -> cast.pick(cast.topics()));
    return Step.of(
        new DeleteTopicsRequest()
            .timeoutMs(TIMEOUT_MS)
            .topicNames(names)
            .topics(
                names.stream()
                    .map(
                        name ->
                            cast.oneIn(2)
                                ? new DeleteTopicsRequest.DeleteTopicState().name(name)
                                : new DeleteTopicsRequest.DeleteTopicState()
                                    .topicId(cast.idOf(name)))
                    .toList()));
  }

  Step grow() {
    var onlyBroker =
        List.of(new CreatePartitionsRequest.CreatePartitionsAssignment().brokerIds(List.of(1)));
    return Step.of(
        new CreatePartitionsRequest()
            .timeoutMs(TIMEOUT_MS)
            .validateOnly(cast.oneIn(3))
            .topics(
                cast.some(
                    () ->
                        new CreatePartitionsRequest.CreatePartitionsTopic()
                            .name(cast.topic())
                            .count(cast.any(3, 3, 4))
                            .assignments(cast.oneIn(3) ? onlyBroker : null))));
  }

  Step metadata(int version) {
    boolean isById = version >= 12 && cast.oneIn(3);
    var topics =
        cast.some(cast::topic).stream()
            .map(
                name ->
                    isById
                        ? new MetadataRequest.MetadataRequestTopic()
                            .name(null)
                            .topicId(cast.idOf(name))
                        : new MetadataRequest.MetadataRequestTopic().name(name))
            .toList();
    return Step.of(
        new MetadataRequest()
            .topics(version > 0 && cast.oneIn(8) ? null : topics)
            .allowAutoTopicCreation(cast.oneIn(2))
            .includeClusterAuthorizedOperations(cast.oneIn(2))
            .includeTopicAuthorizedOperations(cast.oneIn(2)));
  }

  Step describe() {
    List<String> names = cast.some(cast::topic);
    return Step.of(
        new DescribeTopicPartitionsRequest()
            .responsePartitionLimit(cast.any(1, 2, 3, 2000))
            .topics(
                names.stream()
                    .map(name -> new DescribeTopicPartitionsRequest.TopicRequest().name(name))
                    .toList())
            .cursor(
                cast.oneIn(2)
                    ? null
                    : new DescribeTopicPartitionsRequest.Cursor()
                        .topicName(cast.pick(names))
                        .partitionIndex(cast.partition())));
  }

  Step describeFolders() {
    return Step.of(
        new DescribeLogDirsRequest()
            .topics(
                cast.oneIn(4)
                    ? null
                    : cast.some(
                        () ->
                            new DescribeLogDirsRequest.DescribableLogDirTopic()
                                .topic(cast.topic())
                                .partitions(cast.partitions()))));
  }

  Step moveToFolder() {
    return Step.of(
        new AlterReplicaLogDirsRequest()
            .dirs(
                List.of(
                    new AlterReplicaLogDirsRequest.AlterReplicaLogDir()
                        .path("/no/such/folder")
                        .topics(
                            cast.some(
                                () ->
                                    new AlterReplicaLogDirsRequest.AlterReplicaLogDirTopic()
                                        .name(cast.topic())
                                        .partitions(cast.partitions()))))));
  }

  Step elect() {
    return Step.of(
        new ElectLeadersRequest()
            .electionType((byte) cast.dice.nextInt(2))
            .topicPartitions(
                cast.oneIn(5)
                    ? null
                    : cast.some(
                        () ->
                            new ElectLeadersRequest.TopicPartitions()
                                .topic(cast.topic())
                                .partitions(cast.partitions()))));
  }

  Step reassign() {
    var move =
        new AlterPartitionReassignmentsRequest.ReassignablePartition()
            .partitionIndex(cast.partition())
            .replicas(
                cast.oneIn(3)
                    ? null
                    : cast.pick(List.of(List.of(1), List.of(1), List.of(1, 2), List.of(-1))));
    return Step.of(
        new AlterPartitionReassignmentsRequest()
            .topics(
                List.of(
                    new AlterPartitionReassignmentsRequest.ReassignableTopic()
                        .name(cast.topic())
                        .partitions(List.of(move)))));
  }

  Step listReassignments() {
    return Step.of(
        new ListPartitionReassignmentsRequest()
            .topics(
                cast.oneIn(3)
                    ? null
                    : cast.some(
                        () ->
                            new ListPartitionReassignmentsRequest.ListPartitionReassignmentsTopics()
                                .name(cast.topic())
                                .partitionIndexes(cast.partitions()))));
  }
}
