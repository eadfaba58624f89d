package dev.odradek.metadata.zookeeper;

import dev.odradek.platform.DiskReserve;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import javax.security.sasl.SaslException;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.quorum.QuorumCnxManager;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.jspecify.annotations.Nullable;

/**
 * ZooKeeper's server, with a login on its three ports, and with no vote while it is empty.
 *
 * <p>An empty voter may have lost a disk that held committed changes. Its vote would let a voter
 * that lacks them win. So it only follows a leader that a majority of the others has chosen, until
 * it has that leader's metadata or learns that the cluster is new.
 */
final class VoterQuorumPeer extends DiskReservingQuorumPeer {
  /** ZooKeeper neither casts nor counts the vote of a server that has this last change. */
  private static final long NO_VOTE = -1;

  /** Completes once it is no longer empty. */
  final CompletableFuture<Boolean> joined = new CompletableFuture<>();

  private final CompletableFuture<Boolean> started;
  private final VoterDirectory directory;
  private final VoterConnections connections;
  private final @Nullable VoterClientAuthenticator clientAuthenticator;
  private volatile boolean isEmpty;
  private volatile boolean mayVote;

  /** It completes {@code started} once it has loaded its files. */
  VoterQuorumPeer(
      int voterCount,
      QuorumAuthConfig auth,
      boolean hasTls,
      VoterDirectory directory,
      boolean isEmpty,
      CompletableFuture<Boolean> started)
      throws SaslException {
    super(new DiskReserve(directory.disk(), directory.path()));
    this.directory = directory;
    this.isEmpty = isEmpty;
    this.started = started;
    setDaemon(true);
    // Of two voters, each has every committed change, and the one that kept it wins.
    mayVote = !isEmpty || voterCount <= 2 || directory.hasNewClusterFile();
    if (!isEmpty) {
      joined.complete(true);
    }
    connections = new VoterConnections(auth, hasTls, () -> this.isEmpty);
    clientAuthenticator = auth.isPresent() ? new VoterClientAuthenticator(auth) : null;
  }

  @Override
  public synchronized void start() {
    if (clientAuthenticator != null) {
      int electionPortOffset =
          EmbeddedZooKeeperServer.Config.QUORUM_PORT_OFFSETS.get(1)
              - EmbeddedZooKeeperServer.Config.QUORUM_PORT_OFFSETS.get(0);
      setPrivateField(QuorumPeer.class, this, "authServer", connections);
      setPrivateField(
          QuorumPeer.class, this, "authLearner", connections.outgoing(electionPortOffset));
    }
    try {
      super.start();
    } catch (RuntimeException e) {
      if (!raiseEpochToLastZxid()) {
        throw e;
      }
      super.start();
    }
    started.complete(true);
  }

  /**
   * A follower stores what it lacks before it stores its new epoch, and ZooKeeper refuses to start
   * after a kill between the two. Whoever has a change of some epoch also has all that the epoch
   * began with, and so may claim it. Returns false if that was not the trouble.
   */
  private boolean raiseEpochToLastZxid() {
    try {
      long epoch = ZxidUtils.getEpochFromZxid(getZkDb().getDataTreeLastProcessedZxid());
      if (!getZkDb().isInitialized() || epoch <= getCurrentEpoch()) {
        return false;
      }
      setCurrentEpoch(epoch);
      getZkDb().clear();
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The last argument gives each connection that comes a thread, so that none holds up another. */
  @Override
  public QuorumCnxManager createCnxnManager() {
    return new QuorumCnxManager(
        this,
        getMyId(),
        getView(),
        connections,
        connections.outgoing(0),
        getTickTime() * getSyncLimit(),
        getQuorumListenOnAllIPs(),
        quorumCnxnThreadsSize,
        true);
  }

  /** Each election makes a new server, which no client reaches before this call. */
  @Override
  public void setZooKeeperServer(@Nullable ZooKeeperServer server) {
    if (server != null && clientAuthenticator != null) {
      setPrivateField(ZooKeeperServer.class, server, "authHelper", clientAuthenticator);
    }
    super.setZooKeeperServer(server);
  }

  /**
   * ZooKeeper fills these fields only from settings of the whole JVM. If a later version renames
   * one, the voter serves nobody.
   */
  private static <T> void setPrivateField(Class<T> type, T owner, String name, Object value) {
    try {
      Field field = type.getDeclaredField(name);
      field.setAccessible(true);
      field.set(owner, value);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This version of ZooKeeper cannot be given a login", e);
    }
  }

  @Override
  public long getLastLoggedZxid() {
    long zxid = super.getLastLoggedZxid();
    return mayVote ? zxid : NO_VOTE;
  }

  /** ZooKeeper calls this when it starts to lead, or has synced its copy of a leader's tree. */
  @Override
  public void setCurrentEpoch(long epoch) throws IOException {
    isEmpty = false;
    super.setCurrentEpoch(epoch);
    mayVote = true;
    directory.deleteNewClusterFile();
    joined.complete(true);
  }

  boolean mayVote() {
    return mayVote;
  }

  VoterConnections.VoterStatus requestStatus(InetSocketAddress electionPort) {
    return connections.requestStatus(electionPort);
  }

  /**
   * Lets it vote although it is empty. The mark is stored first: if the first leader has started
   * and this voter is then killed, the leader no longer looks empty, and still needs the vote.
   */
  void voteInNewCluster() throws IOException {
    directory.createNewClusterFile();
    synchronized (this) {
      mayVote = true;
      if (getPeerState() == ServerState.LOOKING) {
        interrupt(); // The election starts again, and this time with a vote.
      }
    }
    if (joined.isDone()) {
      directory.deleteNewClusterFile();
    }
  }

  /** An interrupt that was meant for the election must not close the files of what follows it. */
  @Override
  public synchronized void setPeerState(ServerState state) {
    if (Thread.interrupted() && !isRunning()) {
      Thread.currentThread().interrupt();
    }
    super.setPeerState(state);
  }
}
