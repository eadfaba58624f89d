package dev.odradek.metadata.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.platform.Disk;
import dev.odradek.platform.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files of a voter. A voter is <em>empty</em> until it has led, or has copied a leader's
 * metadata. ZooKeeper records that by raising its current epoch above 0, after it has fsynced the
 * copy.
 */
record VoterDirectory(Disk disk, Path path) {
  private static final Logger LOG = LoggerFactory.getLogger(VoterDirectory.class);

  /** Prepares the directory for ZooKeeper, and returns true if the voter is empty. */
  boolean prepare(int voterCount, int ownNumber) throws IOException {
    requireSameSize(voterCount);
    try {
      disk.makePrivate(path);
    } catch (IOException e) {
      // Some mounts have no permissions to set, and must work too.
      LOG.warn("Could not close {} to other users of this machine: {}", path, e.toString());
    }
    disk.replace(path.resolve("myid"), (ownNumber + "\n").getBytes(UTF_8));
    return prepareData(path);
  }

  /** Removes an incomplete copy of the metadata, and returns true if the voter is empty. */
  boolean prepareData(Path txnLogDirectory) throws IOException {
    Path data = path.resolve("version-2");
    Path epoch = data.resolve(QuorumPeer.CURRENT_EPOCH_FILENAME);
    List<Path> contents = new ArrayList<>(filesIn(data, "snapshot."));
    contents.addAll(filesIn(txnLogDirectory.resolve("version-2"), "log."));
    boolean hasJoined =
        disk.exists(epoch)
            ? !contents.isEmpty() && !text(epoch).equals("0")
            : contents.stream().anyMatch(file -> !file.endsWith("snapshot.0"));
    if (!hasJoined && disk.exists(data)) {
      // ZooKeeper would not start on a first copy that was interrupted. And a voter that has an
      // epoch but has lost its snapshots would win elections with an empty tree.
      for (Path file : contents) {
        disk.delete(file);
      }
      disk.replace(epoch, "0".getBytes(UTF_8));
    }
    return !hasJoined;
  }

  private List<Path> filesIn(Path directory, String prefix) throws IOException {
    return disk.exists(directory)
        ? disk.list(directory).stream()
            .filter(file -> String.valueOf(file.getFileName()).startsWith(prefix))
            .toList()
        : List.of();
  }

  /**
   * Rejects a change in the number of voters, because new, empty voters could outvote those that
   * have the metadata.
   */
  private void requireSameSize(int voterCount) throws IOException {
    Path file = path.resolve("voters");
    String size = String.valueOf(voterCount);
    if (!disk.exists(file)) {
      disk.replace(file, (size + "\n").getBytes(UTF_8));
    }
    String first = text(file);
    if (!first.equals(size)) {
      throw new StartupException(
          "controller.quorum.voters names %s, but the quorum in %s was formed by %s, and cannot change its size. Nothing was changed. Name the voters as before, and give new nodes process.roles=broker."
              .formatted(size, path, first));
    }
  }

  private String text(Path file) throws IOException {
    return new String(disk.readAll(file), UTF_8).strip();
  }

  /**
   * Returns the file whose presence says that no cluster has existed yet. An operator may create it
   * too.
   */
  Path newClusterFile() {
    return path.resolve("new-cluster");
  }

  boolean hasNewClusterFile() {
    return disk.exists(newClusterFile());
  }

  void createNewClusterFile() throws IOException {
    disk.replace(newClusterFile(), new byte[0]);
  }

  void deleteNewClusterFile() throws IOException {
    if (hasNewClusterFile()) {
      disk.delete(newClusterFile());
      disk.fsyncDirectory(path);
    }
  }
}
