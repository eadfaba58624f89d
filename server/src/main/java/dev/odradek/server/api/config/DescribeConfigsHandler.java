package dev.odradek.server.api.config;

import static dev.odradek.metadata.access.Operation.DESCRIBE_CONFIGS;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.metadata.settings.Origin;
import dev.odradek.protocol.message.DescribeConfigsRequest;
import dev.odradek.protocol.message.DescribeConfigsRequest.DescribeConfigsResource;
import dev.odradek.protocol.message.DescribeConfigsResponse;
import dev.odradek.protocol.message.DescribeConfigsResponse.DescribeConfigsResourceResult;
import dev.odradek.protocol.message.DescribeConfigsResponse.DescribeConfigsResult;
import dev.odradek.protocol.message.DescribeConfigsResponse.DescribeConfigsSynonym;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** DescribeConfigs, v0-4. v1 adds sources and synonyms; v3 types and documentation. */
public record DescribeConfigsHandler(Resources resources)
    implements ApiHandler<DescribeConfigsRequest> {

  @Override
  public CompletableFuture<DescribeConfigsResponse> handle(
      Caller caller, DescribeConfigsRequest request) {
    Set<String> seen = new HashSet<>();
    return completedFuture(
        new DescribeConfigsResponse()
            .results(
                request.resources().stream()
                    .filter(
                        resource ->
                            seen.add(resource.resourceType() + " " + resource.resourceName()))
                    .map(resource -> describe(caller, resource, request))
                    .toList()));
  }

  private DescribeConfigsResult describe(
      Caller caller, DescribeConfigsResource resource, DescribeConfigsRequest request) {
    var result =
        new DescribeConfigsResult()
            .resourceType(resource.resourceType())
            .resourceName(resource.resourceName());
    Set<String> keys = Set.copyOf(requireNonNullElse(resource.configurationKeys(), List.of()));
    try {
      Resources.authorize(
          caller, DESCRIBE_CONFIGS, resource.resourceType(), resource.resourceName());
      Stream<Resource.Shown> all =
          resources.find(resource.resourceType(), resource.resourceName()).show();
      return result
          .errorMessage(null)
          .configs(
              all.filter(shown -> keys.isEmpty() || keys.contains(shown.setting().name()))
                  .map(shown -> describe(shown, request))
                  .toList());
    } catch (Refusal refusal) {
      return result.errorCode(refusal.error()).errorMessage(refusal.getMessage());
    }
  }

  @SuppressWarnings("EnumOrdinal") // Types are declared in id order.
  private static DescribeConfigsResourceResult describe(
      Resource.Shown shown, DescribeConfigsRequest request) {
    ConfigKey<?> setting = shown.setting();
    Origin.Source source = Origin.sourceOf(shown.origins());
    List<Origin> synonyms = request.includeSynonyms() ? shown.origins() : List.of();
    String meaning =
        setting.documentation().isEmpty()
            ? "Stored and shown, but has no effect."
            : setting.documentation();
    return new DescribeConfigsResourceResult()
        .name(setting.name())
        .value(setting.isSensitive() ? null : shown.text())
        .isSensitive(setting.isSensitive())
        .readOnly(shown.isReadOnly())
        .isDefault(source == Origin.Source.DEFAULT)
        .configSource(source.id())
        .configType((byte) setting.type().id().ordinal())
        .documentation(request.includeDocumentation() ? meaning : null)
        .synonyms(
            synonyms.stream()
                .map(
                    origin ->
                        new DescribeConfigsSynonym()
                            .name(origin.name())
                            .value(setting.isSensitive() ? null : origin.text())
                            .source(origin.source().id()))
                .toList());
  }
}
