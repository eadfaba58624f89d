package dev.odradek.assurance.differential;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.CopartitionGroup;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.Endpoint;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.Subtopology;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.TaskIds;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.TopicInfo;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.Topology;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Generates the heartbeats of a streams group's members. A topology's internal topic is one of the
 * episode's first topics, because Apache Kafka would create a missing one in the background.
 */
final class StreamsGroupRequests {
  private enum Shape {
    STATELESS,
    WITH_CHANGELOG,
    JOIN,
    WITH_REPARTITION,
    MISSING_SOURCE
  }

  private static final class Instance {
    final GroupRequests.Member member;
    List<TaskIds> tasks = List.of();
    List<StreamsGroupHeartbeatResponse.EndpointToPartitions> endpoints = List.of();
    int endpointEpoch;

    Instance(String name, boolean isStatic) {
      member = new GroupRequests.Member(name, isStatic);
    }

    /**
     * A broker may leave out a list that the member has, so what the member then knows is compared.
     */
    void learnEndpoints(StreamsGroupHeartbeatResponse response) {
      endpointEpoch = response.endpointInformationEpoch();
      endpoints = Objects.requireNonNullElse(response.partitionsByUserEndpoint(), endpoints);
      response.partitionsByUserEndpoint(endpoints);
    }
  }

  private final EpisodeContext context;
  private final Shape shape;
  private final List<Instance> instances;

  StreamsGroupRequests(EpisodeContext context) {
    this.context = context;
    shape = context.any(Shape.values());
    // Two members could divide the tasks of two subtopologies in several correct ways.
    instances =
        Stream.of("ann", "bob")
            .limit(shape == Shape.WITH_REPARTITION ? 1 : 2)
            .map(name -> new Instance(name, context.oneIn(3)))
            .toList();
  }

  GeneratedRequest heartbeat() {
    Instance instance = context.pick(instances);
    GroupRequests.Member member = instance.member;
    var request =
        new StreamsGroupHeartbeatRequest()
            .groupId(context.group())
            .memberId(member.name)
            .instanceId(member.instanceId)
            .memberEpoch(member.generation)
            .endpointInformationEpoch(instance.endpointEpoch);
    if (member.generation <= 0 || context.oneIn(20)) {
      owning(request, List.of())
          .memberEpoch(0)
          .rebalanceTimeoutMs(GroupRequests.TIMEOUT_MS)
          .topology(topologyOf(context.oneIn(15) ? context.any(Shape.values()) : shape))
          .processId(member.name)
          .clientTags(List.of())
          .userEndpoint(context.oneIn(2) ? null : new Endpoint().host(member.name).port(80));
    } else if (context.oneIn(8)) {
      request.memberEpoch(context.any(-1, -1, -2));
    } else if (!context.oneIn(3)) {
      owning(request, instance.tasks).shutdownApplication(context.oneIn(30));
    }
    return GeneratedRequest.of(
        request,
        StreamsGroupHeartbeatResponse.class,
        response -> {
          member.id = member.name;
          member.onHeartbeat(response.errorCode(), response.memberEpoch());
          if (response.errorCode() == NONE && response.memberEpoch() > 0) {
            if (request.memberEpoch() == 0) {
              instance.endpoints = List.of();
            }
            instance.learnEndpoints(response);
          }
          if (response.activeTasks() != null) {
            instance.tasks =
                response.activeTasks().stream()
                    .map(
                        each ->
                            new TaskIds()
                                .subtopologyId(each.subtopologyId())
                                .partitions(each.partitions().stream().sorted().toList()))
                    .sorted(Comparator.comparing(each -> each.subtopologyId()))
                    .toList();
          }
        });
  }

  /** Returns a member, for a request about the group's offsets. */
  GroupRequests.Member member() {
    return context.pick(instances).member;
  }

  private static StreamsGroupHeartbeatRequest owning(
      StreamsGroupHeartbeatRequest request, List<TaskIds> tasks) {
    return request.activeTasks(tasks).standbyTasks(List.of()).warmupTasks(List.of());
  }

  private Topology topologyOf(Shape chosen) {
    String second = context.topics().get(1);
    var first = new Subtopology().subtopologyId("0").sourceTopics(List.of(context.topics().get(0)));
    List<TopicInfo> internal = List.of(new TopicInfo().name(second));
    return new Topology()
        .subtopologies(
            switch (chosen) {
              case STATELESS -> List.of(first);
              case WITH_CHANGELOG -> List.of(first.stateChangelogTopics(internal));
              case JOIN ->
                  List.of(
                      first
                          .sourceTopics(context.firstTopics())
                          .copartitionGroups(
                              List.of(
                                  new CopartitionGroup()
                                      .sourceTopics(List.of((short) 0, (short) 1)))));
              case WITH_REPARTITION ->
                  List.of(
                      first.repartitionSinkTopics(List.of(second)),
                      new Subtopology().subtopologyId("1").repartitionSourceTopics(internal));
              case MISSING_SOURCE -> List.of(first.sourceTopics(context.topics()));
            });
  }
}
