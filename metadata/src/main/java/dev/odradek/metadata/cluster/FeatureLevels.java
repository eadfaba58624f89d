package dev.odradek.metadata.cluster;

import java.util.Map;

/**
 * The levels of the features that write records which an earlier release cannot read. A level rises
 * by itself once every broker that the cluster knows supports it, and never falls.
 *
 * @param epoch rises with each change
 */
public record FeatureLevels(Map<String, Integer> levels, int epoch) {
  public static final String SHARE = "share.version";
  public static final String STREAMS = "streams.version";

  /** The highest levels of this release. Level 2 of share groups adds dead-letter topics. */
  public static final Map<String, Integer> SUPPORTED = Map.of(SHARE, 2, STREAMS, 1);

  public static final FeatureLevels NONE = new FeatureLevels(Map.of(), 0);

  /** Returns the feature's level, which is 0 while it is off. */
  public int levelOf(String feature) {
    return levels.getOrDefault(feature, 0);
  }
}
