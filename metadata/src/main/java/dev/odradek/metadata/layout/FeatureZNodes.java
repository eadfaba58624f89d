package dev.odradek.metadata.layout;

import static dev.odradek.platform.Sanitizer.quote;

import dev.odradek.metadata.cluster.FeatureLevels;
import dev.odradek.metadata.store.JsonValue;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ZNode;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.StartupException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's {@link FeatureLevels}, and the levels that each broker supports.
 *
 * <p>A broker's own znode outlives its session, because a broker that is down will come back and
 * read the logs. The znode names the incarnation that wrote it, so it lapses if a release that
 * knows nothing of features takes the broker's id.
 */
public final class FeatureZNodes {
  private FeatureZNodes() {}

  static FeatureLevels parse(@Nullable ZNode znode) {
    return znode == null
        ? FeatureLevels.NONE
        : new FeatureLevels(levelsIn(znode), znode.version() + 1);
  }

  /** A malformed znode has no levels, and is written again. */
  private static Map<String, Integer> levelsIn(ZNode znode) {
    Map<String, Integer> levels = new TreeMap<>();
    try {
      JsonValue.parse(znode.data())
          .get("levels")
          .fields()
          .forEach((feature, level) -> levels.put(feature, level.int32()));
      return levels;
    } catch (IllegalArgumentException e) {
      return Map.of();
    }
  }

  /** Throws if the cluster has a level that this release could not read. */
  public static void requireSupported(MetadataStore store) {
    parse(store.read(ZNodePaths.FEATURES))
        .levels()
        .forEach(
            (feature, level) -> {
              if (level > FeatureLevels.SUPPORTED.getOrDefault(feature, 0)) {
                throw new StartupException(
                    "The cluster has %s at level %d, which only a later release of Odradek supports. Nothing was changed. Start that release."
                        .formatted(quote(feature), level));
              }
            });
  }

  /**
   * Returns the operations that store what a registering broker supports, and raise the levels if
   * it was the last to.
   */
  public static List<ZNodeOp> register(MetadataStore store, int id, String incarnationId) {
    String path = ZNodePaths.brokerFeatures(id);
    Map<String, ZNode> znodes = store.read(List.of(ZNodePaths.BROKER_FEATURES, path));
    List<ZNodeOp> writes = new ArrayList<>();
    if (!znodes.containsKey(ZNodePaths.BROKER_FEATURES)) {
      writes.add(new ZNodeOp.Create(ZNodePaths.BROKER_FEATURES, ""));
    }
    writes.add(
        ZNodeOp.replacing(
            path,
            znodes.get(path),
            JsonValue.serialize(
                Map.of("incarnation", incarnationId, "levels", FeatureLevels.SUPPORTED))));
    writes.addAll(raises(store, other -> other != id));
    return writes;
  }

  /** Raises each level to the highest that all known brokers support. */
  public static void raise(MetadataStore store) {
    List<ZNodeOp> writes;
    do {
      store.sync();
      writes = raises(store, any -> true);
    } while (!writes.isEmpty() && !store.write(writes));
  }

  private static List<ZNodeOp> raises(MetadataStore store, IntPredicate brokers) {
    ZNode stored = store.read(ZNodePaths.FEATURES);
    Map<String, Integer> current = parse(stored).levels();
    if (current.entrySet().containsAll(FeatureLevels.SUPPORTED.entrySet())) {
      return List.of();
    }
    Map<String, Integer> next = new TreeMap<>(FeatureLevels.SUPPORTED);
    for (int id : BrokerZNodes.knownIds(store)) {
      if (brokers.test(id)) {
        Map<String, Integer> supported = supportedBy(store, id);
        next.replaceAll((feature, level) -> Math.min(level, supported.getOrDefault(feature, 0)));
      }
    }
    next.values().removeIf(level -> level == 0);
    current.forEach((feature, level) -> next.merge(feature, level, Math::max));
    return next.equals(current)
        ? List.of()
        : List.of(
            ZNodeOp.replacing(
                ZNodePaths.FEATURES, stored, JsonValue.serialize(Map.of("levels", next))));
  }

  private static Map<String, Integer> supportedBy(MetadataStore store, int id) {
    ZNode znode = store.read(ZNodePaths.brokerFeatures(id));
    try {
      return znode != null
              && JsonValue.parse(znode.data())
                  .get("incarnation")
                  .text()
                  .equals(BrokerZNodeState.read(store, id).incarnationId())
          ? levelsIn(znode)
          : Map.of();
    } catch (IllegalArgumentException e) {
      return Map.of();
    }
  }
}
