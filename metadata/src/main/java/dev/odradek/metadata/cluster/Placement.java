package dev.odradek.metadata.cluster;

import java.util.List;
import java.util.Set;

/**
 * Where one partition lives.
 *
 * @param replicas the preferred leader first
 * @param version that of the node which holds the leadership
 */
public record Placement(int index, List<Integer> replicas, Leadership leadership, int version) {
  public List<Integer> replicasOutside(Set<Integer> brokers) {
    return replicas.stream().filter(replica -> !brokers.contains(replica)).toList();
  }
}
