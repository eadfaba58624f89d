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
 * ZooKeeper's server, extended to authenticate on its three ports and not to vote while it is
 * empty.
 *
 * <p>An empty voter may have lost a disk that held committed changes. Its vote would let a voter
 * that lacks them win. So it only follows a leader that a majority of the others has chosen, until
 * it has that leader's metadata or learns that the cluster is new.
 */
final class VoterQuorumPeer extends DiskReservingQuorumPeer {
  /** ZooKeeper neither casts nor counts the vote of a server whose last zxid is this. */
  private static final long NO_VOTE = -1;

  /** Completes once the voter is no longer empty. */
  final CompletableFuture<Boolean> joined = new CompletableFuture<>();

  private final CompletableFuture<Boolean> started;
  private final VoterDirectory directory;
  private final VoterConnections connections;
  private final @Nullable VoterClientAuthenticator clientAuthenticator;
  private volatile boolean isEmpty;
  private volatile boolean mayVote;

  /** Creates the server, which completes {@code started} once it has loaded its files. */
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
    // With two voters, each has every committed change, so the one that kept its files wins.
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
   * Repairs the current epoch, and returns false if that was not why the start failed.
   *
   * <p>A follower stores the changes that it lacks before it stores its new epoch, and ZooKeeper
   * does not start after a kill between the two. A server that has a change from some epoch also
   * has everything from before that epoch, so it may claim the epoch.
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

  /**
   * The last argument gives each incoming connection a thread, so that a slow handshake holds up no
   * other.
   */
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

  /**
   * Installs the client authenticator. Each election creates a new server, which no client reaches
   * before this call.
   */
  @Override
  public void setZooKeeperServer(@Nullable ZooKeeperServer server) {
    if (server != null && clientAuthenticator != null) {
      setPrivateField(ZooKeeperServer.class, server, "authHelper", clientAuthenticator);
    }
    super.setZooKeeperServer(server);
  }

  /**
   * Sets a field that ZooKeeper otherwise fills only from JVM-wide properties. If a later version
   * renames the field, the voter fails and serves nobody.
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

  /** ZooKeeper calls this when it starts to lead, or has fsynced its copy of a leader's tree. */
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
   * Lets the voter vote although it is empty. The new-cluster file is written first: if the first
   * leader has started and this voter is then killed, the leader no longer looks empty, but still
   * needs the vote.
   */
  void voteInNewCluster() throws IOException {
    directory.createNewClusterFile();
    synchronized (this) {
      mayVote = true;
      if (getPeerState() == ServerState.LOOKING) {
        interrupt(); // This restarts the election, now with a vote.
      }
    }
    if (joined.isDone()) {
      directory.deleteNewClusterFile();
    }
  }

  /**
   * Clears an interrupt that was meant for the election, because it would close the files of the
   * phase that follows.
   */
  @Override
  public synchronized void setPeerState(ServerState state) {
    if (Thread.interrupted() && !isRunning()) {
      Thread.currentThread().interrupt();
    }
    super.setPeerState(state);
  }
}
