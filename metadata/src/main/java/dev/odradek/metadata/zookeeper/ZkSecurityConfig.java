package dev.odradek.metadata.zookeeper;

import dev.odradek.metadata.layout.ZNodePaths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;

/**
 * How a broker authenticates to ZooKeeper, and whether it sets ACLs on its znodes.
 *
 * @param clientProperties TLS and SASL properties, under the names that ZooKeeper's client uses
 * @param auth the passwords for a ZooKeeper that the cluster's own voters host
 */
public record ZkSecurityConfig(
    Map<String, String> clientProperties, boolean setsAcls, QuorumAuthConfig auth) {
  public static final ZkSecurityConfig OPEN =
      new ZkSecurityConfig(Map.of(), false, QuorumAuthConfig.NONE);

  /** Returns the ACLs for a new znode. The path is relative to the chroot. */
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

  /** Leaves out the properties' values, because they include passwords. */
  @Override
  public String toString() {
    return "ZkSecurityConfig" + clientProperties.keySet();
  }
}
