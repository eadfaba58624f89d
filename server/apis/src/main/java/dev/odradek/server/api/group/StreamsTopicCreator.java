package dev.odradek.server.api.group;

import static dev.odradek.metadata.security.AclOperation.CREATE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TOPIC_ALREADY_EXISTS;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.admin.TopicResult;
import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.server.api.topic.AutoTopicCreation;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Creates a Streams application's internal topics, with the rights and the quota of the member
 * whose heartbeat found them missing. {@code auto.create.topics.enable} does not apply.
 */
record StreamsTopicCreator(AutoTopicCreation autoTopicCreation, RequestContext context) {
  /** One creation has a limit on its partitions, so further topics wait for the next heartbeat. */
  private static final int PARTITIONS_PER_HEARTBEAT = 5000;

  /** Completes with the name and the cause of each topic that could not be created. */
  CompletableFuture<List<String>> create(List<TopicSpec> missing) {
    List<String> failures = new ArrayList<>();
    List<TopicSpec> specs = new ArrayList<>();
    long partitions = 0;
    boolean mayCreateAll = context.isPermittedOnCluster(CREATE);
    for (TopicSpec spec : missing) {
      if (!mayCreateAll && !context.authorize(CREATE, TOPIC, spec.name())) {
        failures.add(spec.name() + " (no ACL allows creating it)");
      } else if (specs.isEmpty() || partitions + spec.partitions() <= PARTITIONS_PER_HEARTBEAT) {
        specs.add(spec);
        partitions += spec.partitions();
      }
    }
    if (specs.isEmpty()) {
      return completedFuture(failures);
    }
    return autoTopicCreation
        .withQuota(context.mutationQuota(true))
        .createAll(specs)
        .thenApply(
            results -> {
              for (int i = 0; i < specs.size(); i++) {
                TopicResult result = results.get(i);
                if (result.error() != NONE && result.error() != TOPIC_ALREADY_EXISTS) {
                  failures.add(specs.get(i).name() + " (" + quote(result.message()) + ")");
                }
              }
              return failures;
            });
  }
}
