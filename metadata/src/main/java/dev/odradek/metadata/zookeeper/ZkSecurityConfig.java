package dev.odradek.metadata.zookeeper;

import dev.odradek.metadata.layout.ZNodePaths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;

/**
 * How ZooKeeper is reached, and whether strangers are kept out of the nodes.
 *
 * @param clientProperties under the names that ZooKeeper's client has for them
 * @param auth for a ZooKeeper that voters host
 */
public record ZkSecurityConfig(
    Map<String, String> clientProperties, boolean setsAcls, QuorumAuthConfig auth) {
  public static final ZkSecurityConfig OPEN =
      new ZkSecurityConfig(Map.of(), false, QuorumAuthConfig.NONE);

  /** The path is from the chroot. */
  List<ACL> aclsFor(String path) {
    if (!setsAcls) {
      return ZooDefs.Ids.OPEN_ACL_UNSAFE;
    }
    List<ACL> acls = new ArrayList<>(ZooDefs.Ids.CREATOR_ALL_ACL);
    if (!ZNodePaths.holdsSecrets(path)) {
      acls.addAll(ZooDefs.Ids.READ_ACL_UNSAFE);
    }
    return acls;
  }

  /** The settings hold passwords. */
  @Override
  public String toString() {
    return "Protection" + clientProperties.keySet();
  }
}
