package dev.odradek.metadata.zookeeper;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.Threads;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.server.DatadirCleanupManager;
import org.apache.zookeeper.server.admin.AdminServer;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;
import org.apache.zookeeper.util.ServiceUtils;

/**
 * The main class of a standalone ZooKeeper ensemble member, which the container image runs in place
 * of Confluent's. Like an {@link EmbeddedZooKeeperServer}, it has no vote while it is empty.
 * ZooKeeper's own protection against that needs a step before the first start, which a compose file
 * does not have.
 */
public final class EnsembleServer {
  private EnsembleServer() {}

  private static VoterQuorumPeer peerFor(QuorumPeerConfig config) throws IOException {
    var directory = new VoterDirectory(new LocalDisk(), config.getDataDir().toPath());
    boolean isEmpty = directory.prepareData(config.getDataLogDir().toPath());
    var voters = config.getQuorumVerifier().getVotingMembers();
    List<Endpoint> others =
        voters.values().stream()
            .filter(each -> each.id != config.getServerId())
            .map(each -> new Endpoint("VOTER", each.hostname, each.electionAddr.getOne().getPort()))
            .toList();
    var started = new CompletableFuture<Boolean>();
    var peer =
        new VoterQuorumPeer(
            voters.size(), QuorumAuthConfig.NONE, false, directory, isEmpty, started);
    var check = new NewClusterCheck(peer, directory, others, 0);
    started.thenRun(() -> Threads.named("new-cluster").newThread(check).start());
    return peer;
  }

  /** Runs the server. The one argument is ZooKeeper's config file. */
  public static void main(String[] arguments)
      throws IOException, QuorumPeerConfig.ConfigException, AdminServer.AdminServerException {
    var config = new QuorumPeerConfig();
    config.parse(arguments[0]);
    VoterQuorumPeer peer = peerFor(config);
    new DatadirCleanupManager(
            config.getDataDir(),
            config.getDataLogDir(),
            config.getSnapRetainCount(),
            config.getPurgeInterval())
        .start();
    new QuorumPeerMain() {
      @Override
      protected QuorumPeer getQuorumPeer() {
        return peer;
      }
    }.runFromConfig(config);
    ServiceUtils.requestSystemExit(1); // The server returns only if it has failed.
  }
}
