package dev.odradek.metadata.cluster;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One partition's replicas, reassignment, leader and ISR.
 *
 * @param replicas the assignment, with the preferred leader first; during a reassignment, both old
 *     and new replicas
 * @param addingReplicas the replicas that the reassignment adds
 * @param removingReplicas the replicas that are removed when the reassignment completes
 * @param stateVersion the version of the znode that holds the leader and ISR, which Kafka calls the
 *     partition epoch
 */
public record PartitionRegistration(
    int index,
    List<Integer> replicas,
    List<Integer> addingReplicas,
    List<Integer> removingReplicas,
    LeaderAndIsr leaderAndIsr,
    int stateVersion) {

  /** Creates a partition that is not being reassigned. */
  public PartitionRegistration(
      int index, List<Integer> replicas, LeaderAndIsr leaderAndIsr, int stateVersion) {
    this(index, replicas, List.of(), List.of(), leaderAndIsr, stateVersion);
  }

  private List<Integer> replicasOutside(Collection<Integer> brokers) {
    return replicas.stream().filter(replica -> !brokers.contains(replica)).toList();
  }

  /** Returns the replicas whose broker is not in {@code live}, or whose storage has failed. */
  public List<Integer> offlineReplicas(Set<Integer> live) {
    return replicas.stream()
        .filter(
            replica ->
                !live.contains(replica)
                    || LogEnd.OFFLINE.equals(leaderAndIsr.lastKnownElr().get(replica)))
        .toList();
  }

  /**
   * Returns how many replicas must hold a record for it to be committed: {@code
   * min.insync.replicas}, but at most the replication factor.
   */
  public int effectiveMinIsr(int configured) {
    return Math.min(configured, replicas.size() - addingReplicas.size());
  }

  /**
   * Returns the smallest ISR that may commit records from the page cache. A smaller one commits
   * nothing, or only what is flushed, and replicas that leave it enter the ELR.
   */
  public int minIsrWithoutFlush(int configured) {
    return effectiveMinIsr(Math.max(2, configured));
  }

  /**
   * Returns true if the partition is replicated but has one replica in its ISR. That replica
   * commits only what it has flushed.
   */
  public boolean isIsrDownToOne() {
    return leaderAndIsr.isr().size() == 1 && effectiveMinIsr(2) == 2;
  }

  /**
   * Returns true if the partition has a leader and a replica outside the ISR. Replicas that a
   * reassignment is adding do not count.
   */
  public boolean isUnderReplicated() {
    return leaderAndIsr.hasLeader() && !leaderAndIsr.isr().containsAll(originalReplicas());
  }

  public boolean isReassigning() {
    return !addingReplicas.isEmpty() || !removingReplicas.isEmpty();
  }

  /** Returns the replicas from before the reassignment. */
  public List<Integer> originalReplicas() {
    return replicasOutside(addingReplicas);
  }

  /** Returns the replicas that remain after the reassignment. */
  public List<Integer> targetReplicas() {
    return replicasOutside(removingReplicas);
  }

  /**
   * Returns the partition with a reassignment started, or redirected if one is in progress. No
   * replica is removed until it completes.
   */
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
