package dev.odradek.server.api.security;

import static dev.odradek.metadata.security.AclOperation.ALTER_CONFIGS;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.admin.ClientEntityAdmin;
import dev.odradek.metadata.security.ClientEntity;
import dev.odradek.metadata.security.QuotaType;
import dev.odradek.protocol.message.AlterClientQuotasRequest;
import dev.odradek.protocol.message.AlterClientQuotasRequest.EntryData;
import dev.odradek.protocol.message.AlterClientQuotasRequest.OpData;
import dev.odradek.protocol.message.AlterClientQuotasResponse;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** AlterClientQuotas, v0-1. Each entity is altered atomically. */
record AlterClientQuotasHandler(ClientEntityAdmin admin)
    implements ApiHandler<AlterClientQuotasRequest> {
  @Override
  public CompletableFuture<AlterClientQuotasResponse> handle(
      RequestContext context, AlterClientQuotasRequest request) {
    List<AlterClientQuotasResponse.EntryData> results = new ArrayList<>();
    Map<ClientEntity, AlterClientQuotasResponse.EntryData> pending = new HashMap<>();
    Map<ClientEntity, ClientEntityAdmin.ConfigUpdate> updates = new HashMap<>();
    boolean isAllowed = context.authorizeOnCluster(ALTER_CONFIGS);
    for (EntryData entry : request.entries()) {
      var result = resultFor(entry);
      results.add(result);
      try {
        if (!isAllowed) {
          throw ApiException.authorizationFailed(CLUSTER);
        }
        ClientEntity entity = entityIn(entry);
        check(entry.ops());
        if (pending.putIfAbsent(entity, result) != null) {
          throw new ApiException(INVALID_REQUEST, "The request names this entity more than once.");
        }
        updates.put(entity, config -> entry.ops().forEach(change -> apply(change, config)));
      } catch (ApiException rejection) {
        result.errorCode(rejection.error()).errorMessage(rejection.getMessage());
      }
    }
    return admin
        .update(request.validateOnly() ? Map.of() : updates)
        .thenApply(
            rejections -> {
              rejections.forEach(
                  (entity, rejection) ->
                      requireNonNull(pending.get(entity))
                          .errorCode(rejection.error())
                          .errorMessage(rejection.getMessage()));
              return new AlterClientQuotasResponse().entries(results);
            });
  }

  private static AlterClientQuotasResponse.EntryData resultFor(EntryData entry) {
    return new AlterClientQuotasResponse.EntryData()
        .errorMessage(null)
        .entity(
            entry.entity().stream()
                .map(
                    part ->
                        new AlterClientQuotasResponse.EntityData()
                            .entityType(part.entityType())
                            .entityName(part.entityName()))
                .toList());
  }

  private static ClientEntity entityIn(EntryData entry) throws ApiException {
    Map<String, ClientEntity.Name> parts = new HashMap<>();
    entry.entity().stream()
        .filter(part -> !"".equals(part.entityName()))
        .forEach(part -> parts.put(part.entityType(), new ClientEntity.Name(part.entityName())));
    var entity =
        new ClientEntity(parts.get(QuotaEntityTypes.USER), parts.get(QuotaEntityTypes.CLIENT_ID));
    if (parts.isEmpty() || QuotaEntityTypes.namesByType(entity).size() != entry.entity().size()) {
      throw new ApiException(
          INVALID_REQUEST,
          "A quota is for a user, a client id or both, each with a name or as the default. For an address, set max.connections.per.ip.");
    }
    return entity;
  }

  private static void check(List<OpData> changes) throws ApiException {
    Set<String> seen = new HashSet<>();
    for (OpData change : changes) {
      QuotaType quotaType =
          QuotaType.named(change.key())
              .orElseThrow(
                  () ->
                      new ApiException(
                          INVALID_REQUEST,
                          "The quota "
                              + quote(change.key())
                              + " is not enforced here. There are producer_byte_rate, consumer_byte_rate and request_percentage."));
      if (!seen.add(change.key()) || !(change.remove() || quotaType.isValid(change.value()))) {
        throw new ApiException(
            INVALID_REQUEST,
            "Give " + quotaType.key() + " one value above 0. A rate of bytes is a whole number.");
      }
    }
  }

  private static void apply(OpData change, Map<String, String> config) {
    if (change.remove()) {
      config.remove(change.key());
    } else {
      config.put(
          change.key(), BigDecimal.valueOf(change.value()).stripTrailingZeros().toPlainString());
    }
  }
}
