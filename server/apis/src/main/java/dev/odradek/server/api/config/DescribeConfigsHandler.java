package dev.odradek.server.api.config;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE_CONFIGS;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.ConfigOrigin;
import dev.odradek.protocol.message.DescribeConfigsRequest;
import dev.odradek.protocol.message.DescribeConfigsRequest.DescribeConfigsResource;
import dev.odradek.protocol.message.DescribeConfigsResponse;
import dev.odradek.protocol.message.DescribeConfigsResponse.DescribeConfigsResourceResult;
import dev.odradek.protocol.message.DescribeConfigsResponse.DescribeConfigsResult;
import dev.odradek.protocol.message.DescribeConfigsResponse.DescribeConfigsSynonym;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** DescribeConfigs, v0-4. v1 adds sources and synonyms; v3 types and documentation. */
record DescribeConfigsHandler(ConfigResources resources)
    implements ApiHandler<DescribeConfigsRequest> {

  @Override
  public CompletableFuture<DescribeConfigsResponse> handle(
      RequestContext context, DescribeConfigsRequest request) {
    Set<String> seen = new HashSet<>();
    return completedFuture(
        new DescribeConfigsResponse()
            .results(
                request.resources().stream()
                    .filter(
                        resource ->
                            seen.add(resource.resourceType() + " " + resource.resourceName()))
                    .map(resource -> describe(context, resource, request))
                    .toList()));
  }

  private DescribeConfigsResult describe(
      RequestContext context, DescribeConfigsResource resource, DescribeConfigsRequest request) {
    var result =
        new DescribeConfigsResult()
            .resourceType(resource.resourceType())
            .resourceName(resource.resourceName());
    Set<String> keys = Set.copyOf(requireNonNullElse(resource.configurationKeys(), List.of()));
    try {
      ConfigResources.authorize(
          context, DESCRIBE_CONFIGS, resource.resourceType(), resource.resourceName());
      Stream<ConfigurableResource.ConfigEntry> all =
          resources.find(resource.resourceType(), resource.resourceName()).describe();
      return result
          .errorMessage(null)
          .configs(
              all.filter(entry -> keys.isEmpty() || keys.contains(entry.key().name()))
                  .map(entry -> describe(entry, request))
                  .toList());
    } catch (ApiException rejection) {
      return result.errorCode(rejection.error()).errorMessage(rejection.getMessage());
    }
  }

  @SuppressWarnings("EnumOrdinal") // The types are declared in the order of their ids on the wire.
  private static DescribeConfigsResourceResult describe(
      ConfigurableResource.ConfigEntry entry, DescribeConfigsRequest request) {
    ConfigKey<?> key = entry.key();
    ConfigOrigin.Source source = ConfigOrigin.sourceOf(entry.synonyms());
    List<ConfigOrigin> synonyms = request.includeSynonyms() ? entry.synonyms() : List.of();
    String documentation =
        key.documentation().isEmpty()
            ? "Stored and shown, but has no effect."
            : key.documentation();
    return new DescribeConfigsResourceResult()
        .name(key.name())
        .value(key.isSensitive() ? null : entry.value())
        .isSensitive(key.isSensitive())
        .readOnly(entry.isReadOnly())
        .isDefault(source == ConfigOrigin.Source.DEFAULT)
        .configSource(source.id())
        .configType((byte) key.type().id().ordinal())
        .documentation(request.includeDocumentation() ? documentation : null)
        .synonyms(
            synonyms.stream()
                .map(
                    origin ->
                        new DescribeConfigsSynonym()
                            .name(origin.name())
                            .value(key.isSensitive() ? null : origin.text())
                            .source(origin.source().id()))
                .toList());
  }
}
