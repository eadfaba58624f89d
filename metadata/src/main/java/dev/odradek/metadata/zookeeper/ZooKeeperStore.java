package dev.odradek.metadata.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.metadata.store.Write;
import dev.odradek.platform.Clock;
import dev.odradek.platform.StartupException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/**
 * A store in ZooKeeper. While there is no connection its calls fail at once, and when a session is
 * lost the next call opens another.
 */
public final class ZooKeeperStore implements MetadataStore {
  /** Above {@code jute.maxbuffer}, a server drops the connection and does not say why. */
  private static final int MAX_WRITE_BYTES = 1_000_000;

  private interface Call<T> {
    T make() throws KeeperException, InterruptedException;
  }

  private final Ensemble ensemble;
  private volatile Consumer<String> listener = path -> {};
  private ZooKeeperSession session;
  private ReceiptWriter writer;
  private boolean isClosed;

  private ZooKeeperStore(Ensemble ensemble) {
    this.ensemble = ensemble;
    openSession();
  }

  private void openSession() {
    session = new ZooKeeperSession(ensemble, path -> listener.accept(path));
    writer = new ReceiptWriter(session, ensemble);
  }

  /** Returns once there is a session, or throws {@link StartupException}. It writes no data. */
  public static ZooKeeperStore connect(Ensemble ensemble, Clock clock) {
    var store = new ZooKeeperStore(ensemble);
    long deadlineMs = clock.monotonicMs() + ensemble.connectTimeoutMs();
    while (true) {
      try {
        store.call(Math.max(0, deadlineMs - clock.monotonicMs()), store::syncSession);
        store.requireLoginToBeChecked();
        return store;
      } catch (StoreException e) {
        String verdict = verdictOn(e.getCause(), ensemble);
        if (verdict != null
            || clock.monotonicMs() >= deadlineMs
            || Thread.currentThread().isInterrupted()) {
          store.close();
          throw new StartupException(
              verdict != null
                  ? ensemble + verdict
                  : "%s did not answer within %d ms. Nothing was changed. %s"
                      .formatted(ensemble, ensemble.connectTimeoutMs(), ensemble.cureForSilence()),
              e);
        }
      }
    }
  }

  /** A node that is only a controller may not know that the brokers have logins or ACLs. */
  private void requireLoginToBeChecked() {
    if (ensemble.protection().login().isRequired()
        && !call(0, () -> ClientLoginCheck.hasAccepted(session.client))) {
      close();
      throw new StartupException(
          "%s lets strangers in, although this node is secured. Nothing was changed. %s"
              .formatted(ensemble, Ensemble.CURE_FOR_LOGIN));
    }
  }

  /** Null if another try may go better. */
  private static @Nullable String verdictOn(@Nullable Throwable failure, Ensemble ensemble) {
    if (!(failure instanceof KeeperException refusal)) {
      return null;
    }
    return switch (refusal.code()) {
      case UNIMPLEMENTED ->
          " is older than 3.6. Nothing was changed. Upgrade it, or run bin/zookeeper-server-start.sh.";
      case AUTHFAILED, NOAUTH, SESSIONCLOSEDREQUIRESASLAUTH ->
          " does not let this node in. Nothing was changed. " + ensemble.cureForRefusal();
      default -> null;
    };
  }

  private <T> T call(long patienceMs, Call<T> call) {
    if (session.hasEnded() && !isClosed) {
      openSession();
    }
    try {
      if (!session.awaitConnection(patienceMs)) {
        throw session.client.getState() == ZooKeeper.States.AUTH_FAILED
            ? new KeeperException.AuthFailedException()
            : new KeeperException.ConnectionLossException();
      }
      return call.make();
    } catch (KeeperException.ConnectionLossException | KeeperException.SessionExpiredException e) {
      throw new StoreException(ensemble + " cannot be reached", e);
    } catch (KeeperException e) {
      throw new StoreException(ensemble + " refused a request: " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StoreException("Interrupted while waiting for " + ensemble, e);
    }
  }

  /** Throws {@link StartupException} unless the tree is then closed to strangers. */
  public void lockNodes() {
    try {
      call(
          0,
          () -> {
            new Locksmith(session.client, ensemble).lockAll();
            return true;
          });
    } catch (StoreException e) {
      throw new StartupException(
          "zookeeper.set.acl is true, but %s. Give all brokers the same login, in the JAAS file's Client section or zookeeper.ssl.keystore.location."
              .formatted(e.getMessage()),
          e);
    }
  }

  @Override
  public Map<String, Node> read(List<String> paths) {
    return call(
        0,
        () -> {
          List<OpResult> results =
              session.client.multi(
                  paths.stream().map(path -> Op.getData(ensemble.chroot() + path)).toList());
          Map<String, Node> nodes = new HashMap<>();
          for (int i = 0; i < paths.size(); i++) {
            if (results.get(i) instanceof OpResult.GetDataResult found) {
              byte[] data = requireNonNullElse(found.getData(), new byte[0]);
              nodes.put(
                  paths.get(i), new Node(new String(data, UTF_8), found.getStat().getVersion()));
            } else {
              requireAbsence((OpResult.ErrorResult) results.get(i), paths.get(i));
            }
          }
          return nodes;
        });
  }

  /** A node that may not be read must not pass for one that has been deleted. */
  private static void requireAbsence(OpResult.ErrorResult result, String path)
      throws KeeperException {
    var code = KeeperException.Code.get(result.getErr());
    if (code != KeeperException.Code.NONODE) {
      throw KeeperException.create(code, path);
    }
  }

  @Override
  public List<String> children(String path) {
    return call(
        0,
        () -> {
          try {
            return session.client.getChildren(ensemble.chroot() + path, false);
          } catch (KeeperException.NoNodeException e) {
            return List.of();
          }
        });
  }

  @Override
  public boolean write(List<Write> writes) {
    if (Write.sizeBytes(writes) > MAX_WRITE_BYTES) {
      throw new StoreException(
          "The change is above the 1 MB that ZooKeeper takes. Use fewer partitions in one topic",
          null);
    }
    boolean hasLanded = call(0, () -> writer.write(writes));
    if (hasLanded) { // ZooKeeper's own notices come later, and a writer expects to see its write.
      writes.stream()
          .filter(write -> !(write instanceof Write.Check))
          .map(Write::path)
          .forEach(listener);
    }
    return hasLanded;
  }

  @Override
  public void watch(Consumer<String> listener) {
    this.listener = listener;
  }

  @Override
  public void sync() {
    call(0, this::syncSession);
  }

  private boolean syncSession() throws KeeperException, InterruptedException {
    session.sync();
    return true;
  }

  @Override
  public long sessionId() {
    return session.client.getSessionId();
  }

  @Override
  public void close() {
    isClosed = true;
    try {
      session.client.close(ensemble.sessionTimeoutMs());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
