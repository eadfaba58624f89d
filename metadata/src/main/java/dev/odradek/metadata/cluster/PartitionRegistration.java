package dev.odradek.metadata.cluster;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Where one partition lives.
 *
 * @param replicas the preferred leader first. During a move, both the old and the new
 * @param addingReplicas those that a move has brought in
 * @param removingReplicas those that go when the move ends
 * @param stateVersion that of the node which holds the leadership
 */
public record PartitionRegistration(
    int index,
    List<Integer> replicas,
    List<Integer> addingReplicas,
    List<Integer> removingReplicas,
    LeaderAndIsr leaderAndIsr,
    int stateVersion) {

  /** One that is not being moved. */
  public PartitionRegistration(
      int index, List<Integer> replicas, LeaderAndIsr leaderAndIsr, int stateVersion) {
    this(index, replicas, List.of(), List.of(), leaderAndIsr, stateVersion);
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
                    || LogEnd.OFFLINE.equals(leaderAndIsr.lastKnownElr().get(replica)))
        .toList();
  }

  /** How many replicas have to hold a record before it counts as committed. */
  public int effectiveMinIsr(int configured) {
    return Math.min(configured, replicas.size() - addingReplicas.size());
  }

  /**
   * An ISR below this size commits nothing, or only what is synced. Those who leave it stay
   * eligible until the leader strikes them off.
   */
  public int minIsrWithoutFlush(int configured) {
    return effectiveMinIsr(Math.max(2, configured));
  }

  /** It is replicated, but only one replica is in sync. That one commits only what is synced. */
  public boolean isIsrDownToOne() {
    return leaderAndIsr.isr().size() == 1 && effectiveMinIsr(2) == 2;
  }

  /**
   * It has a leader, but not all replicas are in sync with that. One that is only being added does
   * not count.
   */
  public boolean isUnderReplicated() {
    return leaderAndIsr.hasLeader() && !leaderAndIsr.isr().containsAll(originalReplicas());
  }

  public boolean isReassigning() {
    return !addingReplicas.isEmpty() || !removingReplicas.isEmpty();
  }

  /** The replicas that it had before the move. */
  public List<Integer> originalReplicas() {
    return replicasOutside(addingReplicas);
  }

  /** The replicas that it will have after the move. */
  public List<Integer> targetReplicas() {
    return replicasOutside(removingReplicas);
  }

  /** Starts a move, or turns the one that is under way. No replica leaves until it ends. */
  public PartitionRegistration reassignedTo(List<Integer> target) {
    List<Integer> leaving = replicasOutside(target);
    List<Integer> all = Stream.concat(target.stream(), leaving.stream()).toList();
    List<Integer> original = originalReplicas();
    return new PartitionRegistration(
        index,
        all,
        all.stream().filter(replica -> !original.contains(replica)).toList(),
        leaving,
        leaderAndIsr,
        stateVersion);
  }
}
