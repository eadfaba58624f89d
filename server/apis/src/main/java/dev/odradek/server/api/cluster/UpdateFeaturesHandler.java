package dev.odradek.server.api.cluster;

import static dev.odradek.metadata.security.AclOperation.ALTER;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;
import static dev.odradek.metadata.security.ResourceType.CLUSTER_NAME;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_UPDATE_VERSION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.protocol.message.UpdateFeaturesRequest;
import dev.odradek.protocol.message.UpdateFeaturesRequest.FeatureUpdateKey;
import dev.odradek.protocol.message.UpdateFeaturesResponse;
import dev.odradek.protocol.message.UpdateFeaturesResponse.UpdatableFeatureResult;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.Feature;
import dev.odradek.server.request.RequestContext;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * UpdateFeatures, v0-2. v1 adds the upgrade type; v2 drops the results by feature.
 *
 * <p>Levels rise by themselves and never fall, so an update either names a level that the cluster
 * has reached and has nothing to do, or is rejected. As in Kafka, one rejected update fails the
 * whole request.
 */
record UpdateFeaturesHandler(Cluster cluster) implements ApiHandler<UpdateFeaturesRequest> {
  private static final byte UPGRADE = 1;
  private static final byte UNSAFE_DOWNGRADE = 3;

  @Override
  public CompletableFuture<UpdateFeaturesResponse> handle(
      RequestContext context, UpdateFeaturesRequest request) {
    var response = new UpdateFeaturesResponse().errorMessage(null);
    Map<String, FeatureUpdateKey> lastByFeature = new LinkedHashMap<>();
    request.featureUpdates().forEach(update -> lastByFeature.put(update.feature(), update));
    try {
      context.authorizeOrThrow(ALTER, CLUSTER, CLUSTER_NAME);
      for (FeatureUpdateKey update : lastByFeature.values()) {
        check(update);
      }
      response.results(
          request.featureUpdates().stream()
              .map(each -> new UpdatableFeatureResult().feature(each.feature()).errorMessage(null))
              .toList());
    } catch (ApiException rejection) {
      response.errorCode(rejection.error()).errorMessage(rejection.getMessage());
    }
    return completedFuture(response);
  }

  private void check(FeatureUpdateKey update) throws ApiException {
    if (update.upgradeType() < UPGRADE || update.upgradeType() > UNSAFE_DOWNGRADE) {
      throw invalid(update, "The upgrade type " + update.upgradeType() + " is unknown.");
    }
    Feature feature = Feature.named(update.feature()).orElse(null);
    if (feature == null) {
      throw invalid(
          update,
          "The features are " + Stream.of(Feature.values()).map(Feature::key).toList() + ".");
    }
    int wanted = update.maxVersionLevel();
    int current = feature.levelIn(cluster.snapshot().features());
    // Scripts for Kafka 4.1 turn share groups on by an upgrade to level 1.
    boolean isPassed =
        update.upgradeType() == UPGRADE && wanted > feature.minLevel() && wanted < current;
    if (wanted != current && !isPassed) {
      throw invalid(
          update,
          wanted > current && wanted <= feature.maxLevel()
              ? "It rises by itself once every broker that the cluster knows has been upgraded."
              : "This cluster supports only level " + current + ".");
    }
  }

  private static ApiException invalid(FeatureUpdateKey update, String reason) {
    return new ApiException(
        INVALID_UPDATE_VERSION,
        "No feature was changed, because %s cannot be set to level %d. %s"
            .formatted(quote(update.feature()), update.maxVersionLevel(), reason));
  }
}
