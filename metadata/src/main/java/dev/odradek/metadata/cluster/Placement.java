package dev.odradek.metadata.cluster;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Where one partition lives.
 *
 * @param replicas the preferred leader first. During a move, both the old and the new
 * @param adding those that a move has brought in
 * @param removing those that go when the move ends
 * @param version that of the node which holds the leadership
 */
public record Placement(
    int index,
    List<Integer> replicas,
    List<Integer> adding,
    List<Integer> removing,
    Leadership leadership,
    int version) {

  /** One that is not being moved. */
  public Placement(int index, List<Integer> replicas, Leadership leadership, int version) {
    this(index, replicas, List.of(), List.of(), leadership, version);
  }

  private List<Integer> replicasOutside(Collection<Integer> brokers) {
    return replicas.stream().filter(replica -> !brokers.contains(replica)).toList();
  }

  /** Those on a broker that is not among {@code live}, and those whose files cannot be reached. */
  public List<Integer> offlineReplicas(Set<Integer> live) {
    return replicas.stream()
        .filter(
            replica ->
                !live.contains(replica)
                    || LogEnd.OFFLINE.equals(leadership.lastKnown().get(replica)))
        .toList();
  }

  /** How many replicas have to hold a record before it counts as committed. */
  public int minIsr(int configured) {
    return Math.min(configured, replicas.size() - adding.size());
  }

  /**
   * An ISR below this size commits nothing, or only what is synced. Those who leave it stay
   * eligible until the leader strikes them off.
   */
  public int minIsrInMemory(int configured) {
    return minIsr(Math.max(2, configured));
  }

  /** It is replicated, but only one replica is in sync. That one commits only what is synced. */
  public boolean hasLoneIsr() {
    return leadership.isr().size() == 1 && minIsr(2) == 2;
  }

  /**
   * It has a leader, but not all replicas are in sync with that. One that is only being added does
   * not count.
   */
  public boolean isUnderReplicated() {
    return leadership.hasLeader() && !leadership.isr().containsAll(origin());
  }

  public boolean isMoving() {
    return !adding.isEmpty() || !removing.isEmpty();
  }

  /** The replicas that it had before the move. */
  public List<Integer> origin() {
    return replicasOutside(adding);
  }

  /** The replicas that it will have after the move. */
  public List<Integer> target() {
    return replicasOutside(removing);
  }

  /** Starts a move, or turns the one that is under way. No replica leaves until it ends. */
  public Placement movingTo(List<Integer> target) {
    List<Integer> leaving = replicasOutside(target);
    List<Integer> all = Stream.concat(target.stream(), leaving.stream()).toList();
    List<Integer> origin = origin();
    return new Placement(
        index,
        all,
        all.stream().filter(replica -> !origin.contains(replica)).toList(),
        leaving,
        leadership,
        version);
  }
}
