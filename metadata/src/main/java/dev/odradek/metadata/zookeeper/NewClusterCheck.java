package dev.odradek.metadata.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.zookeeper.VoterConnections.VoterStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * Finds out for an empty voter whether its cluster is new, which it is if every other voter is
 * empty too.
 *
 * <p>A majority would not be enough. Two empty voters of three cannot tell a third that has never
 * run from one that holds the only copy of the metadata.
 */
final class NewClusterCheck implements Runnable {
  private static final long INTERVAL_MS = 100;

  private final VoterQuorumPeer peer;
  private final VoterDirectory directory;
  private final List<Endpoint> others;
  private final int electionPortOffset;
  private final CountDownLatch stop = new CountDownLatch(1);
  private volatile List<String> unreachable;
  private volatile boolean hasSeenMetadata;

  /**
   * Creates the check. Each other voter's election port is its port plus {@code
   * electionPortOffset}.
   */
  NewClusterCheck(
      VoterQuorumPeer peer,
      VoterDirectory directory,
      List<Endpoint> others,
      int electionPortOffset) {
    this.peer = peer;
    this.directory = directory;
    this.others = others;
    this.electionPortOffset = electionPortOffset;
    unreachable = others.stream().map(Endpoint::address).toList();
  }

  /** Returns once the voter may vote, or after {@link #stop}. */
  @Override
  public void run() {
    try {
      while (!peer.mayVote()) {
        if (directory.hasNewClusterFile() || areAllOthersEmpty()) {
          peer.voteInNewCluster();
        } else if (stop.await(INTERVAL_MS, MILLISECONDS)) {
          return;
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean areAllOthersEmpty() {
    List<String> silent = new ArrayList<>();
    boolean hasAnyMetadata = false;
    for (Endpoint voter : others) {
      int port = voter.port() + electionPortOffset;
      VoterStatus status =
          stop.getCount() == 0
              ? VoterStatus.UNKNOWN
              : peer.requestStatus(new InetSocketAddress(voter.host(), port));
      hasAnyMetadata |= status == VoterStatus.HAS_METADATA;
      if (status == VoterStatus.UNKNOWN) {
        silent.add(voter.address());
      }
    }
    unreachable = silent;
    hasSeenMetadata = hasAnyMetadata;
    return silent.isEmpty() && !hasAnyMetadata;
  }

  void stop() {
    stop.countDown();
  }

  /** Returns what the operator can do about a voter that is still empty. */
  String advice() {
    List<String> missing = unreachable;
    String start =
        missing.isEmpty()
            ? ""
            : "It got no answer from %s: start them, with the same controller.quorum.* configs and login. "
                .formatted(String.join(", ", missing));
    return start
        + (hasSeenMetadata
            ? "It has no vote until a majority of voters that kept their directories has a leader. If most directories are lost for good, see docs/cluster.md."
            : "If no cluster has existed yet and not all voters can be started, make the file %s on a majority of them."
                .formatted(directory.newClusterFile()));
  }
}
