package dev.odradek.metadata.cluster;

import java.util.List;

/**
 * Where one partition lives.
 *
 * @param replicas the preferred leader first
 * @param version that of the node which holds the leadership
 */
public record Placement(int index, List<Integer> replicas, Leadership leadership, int version) {}
