package dev.odradek.server.request;

import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_VERSION;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.FeatureLevels;
import dev.odradek.protocol.message.ApiVersionsResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Kafka's versioned features (KIP-584). Most have the one level that every release of Odradek
 * serves, and the others have theirs in the cluster's {@link FeatureLevels}. Level 0 means that the
 * feature is off.
 */
public enum Feature {
  ELIGIBLE_LEADER_REPLICAS(1),
  GROUP(1),
  KRAFT(0),
  /** Tools infer the release from this level. It is that of Kafka 4.4, whose protocol is served. */
  METADATA(33),
  SHARE(0),
  STREAMS(0),
  TRANSACTION(2);

  private final short minLevel;

  Feature(int minLevel) {
    this.minLevel = (short) minLevel;
  }

  public static Optional<Feature> named(String key) {
    return Stream.of(values()).filter(each -> each.key().equals(key)).findAny();
  }

  public short minLevel() {
    return minLevel;
  }

  public short maxLevel() {
    return FeatureLevels.SUPPORTED.getOrDefault(key(), (int) minLevel).shortValue();
  }

  public short levelIn(FeatureLevels cluster) {
    return (short) Math.max(minLevel, cluster.levelOf(key()));
  }

  public String key() {
    return name().toLowerCase(Locale.ROOT).replace('_', '.') + ".version";
  }

  /** Throws the error for a request that needs this feature, if it is still off. */
  public void requireIn(FeatureLevels cluster) throws ApiException {
    if (levelIn(cluster) == 0) {
      throw new ApiException(
          UNSUPPORTED_VERSION,
          key()
              + " is 0 until every broker that the cluster knows supports it. Upgrade the others, or unregister those that are gone for good.");
    }
  }

  /**
   * Adds the features to a response. Those that can be off are not listed as supported before v4,
   * because older clients fail on level 0.
   */
  static ApiVersionsResponse addAll(
      ApiVersionsResponse response, int version, FeatureLevels cluster) {
    List<ApiVersionsResponse.SupportedFeatureKey> supported = new ArrayList<>();
    List<ApiVersionsResponse.FinalizedFeatureKey> finalized = new ArrayList<>();
    for (Feature each : values()) {
      if (each.minLevel > 0 || version >= 4) {
        supported.add(
            new ApiVersionsResponse.SupportedFeatureKey()
                .name(each.key())
                .minVersion(each.minLevel)
                .maxVersion(each.maxLevel()));
      }
      short level = each.levelIn(cluster);
      if (level > 0) {
        finalized.add(
            new ApiVersionsResponse.FinalizedFeatureKey()
                .name(each.key())
                .minVersionLevel(level)
                .maxVersionLevel(level));
      }
    }
    return response
        .supportedFeatures(supported)
        .finalizedFeatures(finalized)
        .finalizedFeaturesEpoch(cluster.epoch());
  }
}
