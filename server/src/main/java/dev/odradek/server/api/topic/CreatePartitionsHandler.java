package dev.odradek.server.api.topic;

import static dev.odradek.metadata.access.Operation.ALTER;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static java.util.stream.Collectors.groupingBy;

import dev.odradek.metadata.admin.Growth;
import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.admin.TopicAdmin;
import dev.odradek.metadata.admin.TopicResult;
import dev.odradek.protocol.message.CreatePartitionsRequest;
import dev.odradek.protocol.message.CreatePartitionsRequest.CreatePartitionsAssignment;
import dev.odradek.protocol.message.CreatePartitionsRequest.CreatePartitionsTopic;
import dev.odradek.protocol.message.CreatePartitionsResponse;
import dev.odradek.protocol.message.CreatePartitionsResponse.CreatePartitionsTopicResult;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** CreatePartitions, v0-3. */
public record CreatePartitionsHandler(TopicAdmin admin)
    implements ApiHandler<CreatePartitionsRequest> {
  @Override
  public CompletableFuture<CreatePartitionsResponse> handle(
      Caller caller, CreatePartitionsRequest request) {
    List<CreatePartitionsTopicResult> answers = new ArrayList<>();
    List<Growth> growths = new ArrayList<>();
    for (List<CreatePartitionsTopic> mentions :
        request.topics().stream().collect(groupingBy(CreatePartitionsTopic::name)).values()) {
      String name = mentions.get(0).name();
      try {
        caller.require(ALTER, TOPIC, name);
        growths.add(toGrowth(mentions));
      } catch (Refusal refusal) {
        answers.add(describe(name, TopicResult.refused(refusal)));
      }
    }
    return admin
        .grow(growths, request.validateOnly(), request.timeoutMs())
        .thenApply(
            results -> {
              for (int i = 0; i < growths.size(); i++) {
                answers.add(describe(growths.get(i).topic(), results.get(i)));
              }
              return new CreatePartitionsResponse().results(answers);
            });
  }

  private static Growth toGrowth(List<CreatePartitionsTopic> mentions) throws Refusal {
    if (mentions.size() > 1) {
      throw new Refusal(INVALID_REQUEST, "The request names this topic more than once.");
    }
    CreatePartitionsTopic topic = mentions.get(0);
    List<CreatePartitionsAssignment> assignments = topic.assignments();
    return new Growth(
        topic.name(),
        topic.count(),
        assignments == null
            ? null
            : assignments.stream().map(CreatePartitionsAssignment::brokerIds).toList());
  }

  private static CreatePartitionsTopicResult describe(String name, TopicResult result) {
    return new CreatePartitionsTopicResult()
        .name(name)
        .errorCode(result.error())
        .errorMessage(result.message());
  }
}
