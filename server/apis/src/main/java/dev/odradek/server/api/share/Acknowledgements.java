package dev.odradek.server.api.share;

import static dev.odradek.protocol.ErrorCode.INVALID_RECORD_STATE;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.delivery.Acknowledgement;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The acknowledgements of one ShareFetch or ShareAcknowledge request, by partition. */
final class Acknowledgements {
  private static final List<Acknowledgement.Type> TYPES = List.of(Acknowledgement.Type.values());

  private final boolean isRenewal;
  private final Map<PartitionId, List<Acknowledgement>> byPartition = new LinkedHashMap<>();
  private final Map<PartitionId, List<Batch>> lastEntries = new HashMap<>();
  private final Map<PartitionId, String> mistakes = new HashMap<>(0);

  /** Creates the list. Only a request that says it is a renewal may renew. */
  Acknowledgements(boolean isRenewal) {
    this.isRenewal = isRenewal;
  }

  boolean isEmpty() {
    return byPartition.isEmpty();
  }

  /** A batch has one type for all of its offsets, or one for each. */
  record Batch(long first, long last, List<Byte> types) {}

  /** Adds one of the request's entries, unless it only repeats the partition's last. */
  void addAll(PartitionId partition, List<Batch> batches) {
    if (!batches.equals(lastEntries.put(partition, batches))) {
      batches.forEach(batch -> add(partition, batch.first(), batch.last(), batch.types()));
    }
  }

  private void add(PartitionId partition, long first, long last, List<Byte> types) {
    List<Acknowledgement> added = byPartition.computeIfAbsent(partition, key -> new ArrayList<>(1));
    long previousLast = added.isEmpty() ? -1 : added.get(added.size() - 1).last();
    String mistake = mistakeIn(first, last, types, previousLast);
    if (mistake != null) {
      mistakes.putIfAbsent(partition, mistake);
      return;
    }

    int runStart = 0;
    for (int i = 1; i <= types.size(); i++) {
      if (i == types.size() || !types.get(i).equals(types.get(runStart))) {
        added.add(
            new Acknowledgement(
                first + runStart,
                i == types.size() ? last : first + i - 1,
                TYPES.get(types.get(runStart))));
        runStart = i;
      }
    }
  }

  private @Nullable String mistakeIn(long first, long last, List<Byte> types, long previousLast) {
    if (first < previousLast || last < first) {
      return "The batches of acknowledgements have to be in order, and must not overlap.";
    }
    if (types.isEmpty() || (types.size() > 1 && last - first != types.size() - 1)) {
      return "A batch of acknowledgements has one type, or one for each offset.";
    }
    int highest = TYPES.size() - (isRenewal ? 1 : 2);
    return types.stream().allMatch(type -> type >= 0 && type <= highest)
        ? null
        : "The types of acknowledgement are 0 to 3, and also 4 in a request with IsRenewAck.";
  }

  /** Applies each partition's acknowledgements. Completes once all are stored or have failed. */
  CompletableFuture<Map<PartitionId, AcknowledgeResult>> applyIn(
      ShareSessions.Access access, RequestContext context, ShareDependencies broker) {
    if (isEmpty()) {
      return completedFuture(Map.of());
    }
    ShareGroupSettings settings = ShareGroupSettings.of(access.session().id.groupId(), broker);
    Map<PartitionId, CompletableFuture<AcknowledgeResult>> pending = new LinkedHashMap<>();
    byPartition.forEach(
        (partition, acknowledgements) -> {
          AcknowledgeResult rejection =
              check(
                  partition,
                  acknowledgements,
                  settings,
                  SharePartitionAccess.of(partition.topicId(), partition.index(), context, broker)
                      .error());
          SharePartition target = access.used().get(partition);
          pending.put(
              partition,
              rejection != null
                  ? completedFuture(rejection)
                  : target == null
                      ? completedFuture(AcknowledgeResult.of(INVALID_RECORD_STATE))
                      : target.acknowledge(access.session().holder, acknowledgements, settings));
        });
    return Futures.resumedOn(context.eventLoop(), Futures.all(List.copyOf(pending.values())))
        .thenApply(
            done -> {
              Map<PartitionId, AcknowledgeResult> results = new LinkedHashMap<>();
              pending.forEach((partition, result) -> results.put(partition, result.join()));
              return results;
            });
  }

  private @Nullable AcknowledgeResult check(
      PartitionId partition,
      List<Acknowledgement> acknowledgements,
      ShareGroupSettings settings,
      ErrorCode accessError) {
    String mistake = mistakes.get(partition);
    if (mistake != null && accessError != UNKNOWN_TOPIC_ID) {
      return new AcknowledgeResult(INVALID_REQUEST, mistake, AcknowledgeResult.NO_EPOCH);
    }
    if (accessError != NONE) {
      return AcknowledgeResult.of(accessError);
    }

    return isRenewal
            && !settings.allowsRenewal()
            && acknowledgements.stream().anyMatch(each -> each.type() == Acknowledgement.Type.RENEW)
        ? new AcknowledgeResult(
            INVALID_RECORD_STATE,
            "The group does not allow locks to be renewed. Set its share.renew.acknowledge.enable.",
            AcknowledgeResult.NO_EPOCH)
        : null;
  }
}
