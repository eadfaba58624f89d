package dev.odradek.server.api.config;

import dev.odradek.metadata.admin.Refusal;
import dev.odradek.protocol.message.AlterConfigsRequest;
import dev.odradek.protocol.message.AlterConfigsResponse;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** AlterConfigs, v0-2. It replaces all of a resource's settings. */
public record AlterConfigsHandler(Resources resources) implements ApiHandler<AlterConfigsRequest> {
  private static final int SET = 0;

  @Override
  public CompletableFuture<AlterConfigsResponse> handle(
      Caller caller, AlterConfigsRequest request) {
    List<Resources.Change> changes =
        request.resources().stream()
            .map(
                each ->
                    new Resources.Change(
                        each.resourceType(), each.resourceName(), () -> editsIn(each)))
            .toList();
    return resources
        .alter(caller, changes, true, request.validateOnly())
        .thenApply(
            outcomes ->
                new AlterConfigsResponse()
                    .responses(outcomes.stream().map(AlterConfigsHandler::describe).toList()));
  }

  private static List<Edit> editsIn(AlterConfigsRequest.AlterConfigsResource resource)
      throws Refusal {
    List<Edit> edits = new ArrayList<>();
    for (var each : resource.configs()) {
      edits.add(Edit.of(each.name(), SET, each.value()));
    }
    return edits;
  }

  private static AlterConfigsResponse.AlterConfigsResourceResponse describe(
      Resources.Outcome outcome) {
    return new AlterConfigsResponse.AlterConfigsResourceResponse()
        .resourceType(outcome.type())
        .resourceName(outcome.name())
        .errorCode(outcome.error())
        .errorMessage(outcome.message());
  }
}
