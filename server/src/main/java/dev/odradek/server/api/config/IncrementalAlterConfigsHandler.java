package dev.odradek.server.api.config;

import dev.odradek.metadata.admin.Refusal;
import dev.odradek.protocol.message.IncrementalAlterConfigsRequest;
import dev.odradek.protocol.message.IncrementalAlterConfigsRequest.AlterConfigsResource;
import dev.odradek.protocol.message.IncrementalAlterConfigsResponse;
import dev.odradek.protocol.message.IncrementalAlterConfigsResponse.AlterConfigsResourceResponse;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** IncrementalAlterConfigs, v0-1. It touches only the settings that it names. */
public record IncrementalAlterConfigsHandler(Resources resources)
    implements ApiHandler<IncrementalAlterConfigsRequest> {
  @Override
  public CompletableFuture<IncrementalAlterConfigsResponse> handle(
      Caller caller, IncrementalAlterConfigsRequest request) {
    List<Resources.Change> changes =
        request.resources().stream()
            .map(
                each ->
                    new Resources.Change(
                        each.resourceType(), each.resourceName(), () -> editsIn(each)))
            .toList();
    return resources
        .alter(caller, changes, false, request.validateOnly())
        .thenApply(
            outcomes ->
                new IncrementalAlterConfigsResponse()
                    .responses(
                        outcomes.stream().map(IncrementalAlterConfigsHandler::describe).toList()));
  }

  private static List<Edit> editsIn(AlterConfigsResource resource) throws Refusal {
    List<Edit> edits = new ArrayList<>();
    for (var each : resource.configs()) {
      edits.add(Edit.of(each.name(), each.configOperation(), each.value()));
    }
    return edits;
  }

  private static AlterConfigsResourceResponse describe(Resources.Outcome outcome) {
    return new AlterConfigsResourceResponse()
        .resourceType(outcome.type())
        .resourceName(outcome.name())
        .errorCode(outcome.error())
        .errorMessage(outcome.message());
  }
}
