package dev.odradek.server.api.security;

import static dev.odradek.metadata.access.Operation.ALTER_CONFIGS;
import static dev.odradek.metadata.access.ResourceType.CLUSTER;
import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.access.ClientEntity;
import dev.odradek.metadata.access.Quota;
import dev.odradek.metadata.admin.ClientAdmin;
import dev.odradek.metadata.admin.Refusal;
import dev.odradek.protocol.message.AlterClientQuotasRequest;
import dev.odradek.protocol.message.AlterClientQuotasRequest.EntryData;
import dev.odradek.protocol.message.AlterClientQuotasRequest.OpData;
import dev.odradek.protocol.message.AlterClientQuotasResponse;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** AlterClientQuotas, v0-1. Each entity is changed whole or not at all. */
public record AlterClientQuotasHandler(ClientAdmin admin)
    implements ApiHandler<AlterClientQuotasRequest> {
  @Override
  public CompletableFuture<AlterClientQuotasResponse> handle(
      Caller caller, AlterClientQuotasRequest request) {
    List<AlterClientQuotasResponse.EntryData> results = new ArrayList<>();
    Map<ClientEntity, AlterClientQuotasResponse.EntryData> pending = new HashMap<>();
    Map<ClientEntity, ClientAdmin.Revision> revisions = new HashMap<>();
    boolean isAllowed = caller.mayOnCluster(ALTER_CONFIGS);
    for (EntryData entry : request.entries()) {
      var result = echo(entry);
      results.add(result);
      try {
        if (!isAllowed) {
          throw Refusal.denied(CLUSTER);
        }
        ClientEntity entity = entityIn(entry);
        check(entry.ops());
        if (pending.putIfAbsent(entity, result) != null) {
          throw new Refusal(INVALID_REQUEST, "The request names this entity more than once.");
        }
        revisions.put(entity, settings -> entry.ops().forEach(change -> apply(change, settings)));
      } catch (Refusal refusal) {
        result.errorCode(refusal.error()).errorMessage(refusal.getMessage());
      }
    }
    return admin
        .revise(request.validateOnly() ? Map.of() : revisions)
        .thenApply(
            refusals -> {
              refusals.forEach(
                  (entity, refusal) ->
                      requireNonNull(pending.get(entity))
                          .errorCode(refusal.error())
                          .errorMessage(refusal.getMessage()));
              return new AlterClientQuotasResponse().entries(results);
            });
  }

  private static AlterClientQuotasResponse.EntryData echo(EntryData entry) {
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

  private static ClientEntity entityIn(EntryData entry) throws Refusal {
    Map<String, ClientEntity.Name> parts = new HashMap<>();
    entry.entity().stream()
        .filter(part -> !"".equals(part.entityName()))
        .forEach(part -> parts.put(part.entityType(), new ClientEntity.Name(part.entityName())));
    var entity = new ClientEntity(parts.get(EntityParts.USER), parts.get(EntityParts.CLIENT_ID));
    if (parts.isEmpty() || EntityParts.of(entity).size() != entry.entity().size()) {
      throw new Refusal(
          INVALID_REQUEST,
          "A quota is for a user, a client id or both, each with a name or as the default. For an address, set max.connections.per.ip.");
    }
    return entity;
  }

  private static void check(List<OpData> changes) throws Refusal {
    Set<String> seen = new HashSet<>();
    for (OpData change : changes) {
      Quota quota =
          Quota.named(change.key())
              .orElseThrow(
                  () ->
                      new Refusal(
                          INVALID_REQUEST,
                          "The quota "
                              + quote(change.key())
                              + " is not enforced here. There are producer_byte_rate, consumer_byte_rate and request_percentage."));
      if (!seen.add(change.key()) || !(change.remove() || quota.admits(change.value()))) {
        throw new Refusal(
            INVALID_REQUEST,
            "Give " + quota.key() + " one value above 0. A rate of bytes is a whole number.");
      }
    }
  }

  private static void apply(OpData change, Map<String, String> settings) {
    if (change.remove()) {
      settings.remove(change.key());
    } else {
      settings.put(
          change.key(), BigDecimal.valueOf(change.value()).stripTrailingZeros().toPlainString());
    }
  }
}
