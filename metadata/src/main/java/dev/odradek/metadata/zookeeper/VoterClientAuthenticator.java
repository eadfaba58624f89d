package dev.odradek.metadata.zookeeper;

import java.io.IOException;
import java.security.NoSuchAlgorithmException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ClientInfo;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.server.AuthenticationHelper;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;

/**
 * Rejects every request on a voter's client port until the connection has authenticated.
 *
 * <p>ACLs on the znodes would not be enough: they do not cover every request, nor the znodes that
 * were stored before the cluster had a password.
 */
final class VoterClientAuthenticator extends AuthenticationHelper {
  static final String SCHEME = "digest";
  private static final String ACCEPTED_USER = "accepted-by-voter";

  /**
   * Marks an authenticated connection. No client can claim this identity, because ZooKeeper puts a
   * hash after the colon.
   */
  private static final Id ACCEPTED = new Id(SCHEME, ACCEPTED_USER + ":");

  /** ZooKeeper allows any number of attempts on one connection, which would make guessing cheap. */
  private static final int MAX_AUTH_ATTEMPTS = 3;

  private final Set<String> digests = new HashSet<>();
  private final boolean isRequired;

  VoterClientAuthenticator(QuorumAuthConfig auth) {
    isRequired = auth.isRequired();
    try {
      for (QuorumAuthConfig.Credential each : auth.credentials()) {
        digests.add(DigestAuthenticationProvider.generateDigest(each.operatorDigest()));
        digests.add(DigestAuthenticationProvider.generateDigest(each.nodeDigest()));
      }
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("ZooKeeper's digest algorithm is missing", e);
    }
  }

  @Override
  public boolean enforceAuthentication(ServerCnxn connection, int requestId) throws IOException {
    List<Id> digestIds =
        connection.getAuthInfo().stream().filter(id -> id.getScheme().equals(SCHEME)).toList();
    if (digestIds.contains(ACCEPTED)) {
      return true;
    }
    if (digestIds.size() <= MAX_AUTH_ATTEMPTS
        && digestIds.stream().map(Id::getId).anyMatch(digests::contains)) {
      connection.addAuthInfo(ACCEPTED);
      return true;
    }
    if (isRequired) {
      int rejection = KeeperException.Code.SESSIONCLOSEDREQUIRESASLAUTH.intValue();
      connection.sendResponse(new ReplyHeader(requestId, 0, rejection), null, "response");
      connection.sendCloseSession();
    }
    return !isRequired;
  }

  /** Returns false if the voter serves this client without having verified its password. */
  static boolean hasAccepted(ZooKeeper client) throws KeeperException, InterruptedException {
    List<ClientInfo> identities = client.whoAmI();
    if (identities == null) {
      throw new KeeperException.ConnectionLossException();
    }
    return identities.stream().anyMatch(each -> ACCEPTED_USER.equals(each.getUser()));
  }
}
