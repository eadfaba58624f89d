package dev.odradek.metadata.zookeeper;

import dev.odradek.metadata.layout.NodePaths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;

/**
 * How ZooKeeper is reached, and whether strangers are kept out of the nodes.
 *
 * @param clientSettings under the names that ZooKeeper's client has for them
 * @param login for a ZooKeeper that voters host
 */
public record Protection(
    Map<String, String> clientSettings, boolean locksNodes, QuorumLogin login) {
  public static final Protection OPEN = new Protection(Map.of(), false, QuorumLogin.NONE);

  /** The path is from the chroot. */
  List<ACL> aclsFor(String path) {
    if (!locksNodes) {
      return ZooDefs.Ids.OPEN_ACL_UNSAFE;
    }
    List<ACL> acls = new ArrayList<>(ZooDefs.Ids.CREATOR_ALL_ACL);
    if (!NodePaths.holdsSecrets(path)) {
      acls.addAll(ZooDefs.Ids.READ_ACL_UNSAFE);
    }
    return acls;
  }

  /** The settings hold passwords. */
  @Override
  public String toString() {
    return "Protection" + clientSettings.keySet();
  }
}
