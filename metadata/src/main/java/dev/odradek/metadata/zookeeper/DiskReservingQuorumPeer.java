package dev.odradek.metadata.zookeeper;

import dev.odradek.platform.DiskReserve;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ConcurrentHashMap;
import javax.security.sasl.SaslException;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.quorum.QuorumPeer;

/**
 * A ZooKeeper server that makes room from a {@link DiskReserve} before each of its writes, because
 * it stops at the first one that fails. What it preallocates for its log is a sparse file on most
 * file systems, and so holds no space.
 */
class DiskReservingQuorumPeer extends QuorumPeer {
  /** What a snapshot has for a node beside its path and data. */
  private static final int ZNODE_OVERHEAD_BYTES = 80;

  /** The log's next preallocation, for file systems that do give it space. */
  static final int PREALLOCATION_KIB = 32;

  private final DiskReserve reserve;

  DiskReservingQuorumPeer(DiskReserve reserve) throws SaslException {
    this.reserve = reserve;
  }

  @Override
  public void setAcceptedEpoch(long epoch) throws IOException {
    reserve.makeRoom(0);
    super.setAcceptedEpoch(epoch);
  }

  @Override
  public void setCurrentEpoch(long epoch) throws IOException {
    reserve.makeRoom(0);
    super.setCurrentEpoch(epoch);
  }

  @Override
  public void setTxnFactory(FileTxnSnapLog given) {
    try {
      given.close();
      // It has added a subfolder to each of the folders that it was given.
      super.setTxnFactory(
          new ReservingFiles(
              given.getDataLogDir().getParentFile(), given.getSnapDir().getParentFile()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class ReservingFiles extends FileTxnSnapLog {
    ReservingFiles(File txnLogDirectory, File snapshotDirectory) throws IOException {
      super(txnLogDirectory, snapshotDirectory);
    }

    @Override
    public boolean append(Request request) throws IOException {
      byte[] transaction = request.getSerializeData(); // It is null for a read.
      if (transaction != null) {
        reserve.makeRoom(transaction.length + PREALLOCATION_KIB * 1024L);
      }
      return super.append(request);
    }

    @Override
    public void commit() throws IOException {
      super.commit();
      reserve.refill();
    }

    @Override
    public File save(DataTree tree, ConcurrentHashMap<Long, Integer> sessions, boolean syncs)
        throws IOException {
      reserve.makeRoom(
          tree.approximateDataSize() + (long) tree.getNodeCount() * ZNODE_OVERHEAD_BYTES);
      return super.save(tree, sessions, syncs);
    }
  }
}
