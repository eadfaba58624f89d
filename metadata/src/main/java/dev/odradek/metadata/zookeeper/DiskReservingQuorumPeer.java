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
 * A ZooKeeper server that frees space from a {@link DiskReserve} before each of its writes, because
 * ZooKeeper stops at the first write that fails. Its own preallocation does not help: on most file
 * systems that is a sparse file, which reserves no space.
 */
class DiskReservingQuorumPeer extends QuorumPeer {
  /** What a snapshot stores for each znode besides its path and data. */
  private static final int ZNODE_OVERHEAD_BYTES = 80;

  /** The size by which the transaction log grows, which some file systems do allocate. */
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
  public void setTxnFactory(FileTxnSnapLog original) {
    try {
      original.close();
      // The given log has added a subdirectory to each configured directory, so the parents are
      // passed on.
      super.setTxnFactory(
          new ReservingFiles(
              original.getDataLogDir().getParentFile(), original.getSnapDir().getParentFile()));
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
      byte[] transaction = request.getSerializeData(); // The data is null for a read.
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
