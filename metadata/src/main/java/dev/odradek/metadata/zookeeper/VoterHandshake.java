package dev.odradek.metadata.zookeeper;

import dev.odradek.metadata.zookeeper.QuorumAuthConfig.Credential;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.security.sasl.AuthenticationException;

/**
 * The handshake by which two voters prove to each other that they know a password.
 *
 * <p>Each sends a nonce, and signs both nonces and the port. The one that connected signs first, so
 * an attacker who connects gets nothing against which to test guesses. ZooKeeper's own SASL would
 * need the JVM's one JAAS configuration, and a further restart of every node to be switched on.
 */
final class VoterHandshake {
  private static final int NONCE_BYTES = 16;
  private static final int SIGNATURE_BYTES = 32;

  private final SecureRandom random = new SecureRandom();
  private final QuorumAuthConfig auth;

  VoterHandshake(QuorumAuthConfig auth) {
    this.auth = auth;
  }

  /**
   * Runs the connecting side. It reads no byte past the handshake, because ZooKeeper goes on with
   * the same socket.
   */
  void connect(Socket socket) throws IOException {
    var in = new DataInputStream(socket.getInputStream());
    byte[] own = sendNonce(socket);
    byte[] challenge = challenge(own, read(in, NONCE_BYTES), socket.getPort());
    socket.getOutputStream().write(auth.own().sign("connect", challenge));
    if (!MessageDigest.isEqual(read(in, SIGNATURE_BYTES), auth.own().sign("accept", challenge))) {
      throw new AuthenticationException("The voter does not know this node's password");
    }
  }

  void accept(Socket socket, DataInputStream in) throws IOException {
    byte[] theirs = read(in, NONCE_BYTES);
    byte[] challenge = challenge(theirs, sendNonce(socket), socket.getLocalPort());
    byte[] signature = read(in, SIGNATURE_BYTES);
    for (Credential each : auth.credentials()) {
      if (MessageDigest.isEqual(signature, each.sign("connect", challenge))) {
        socket.getOutputStream().write(each.sign("accept", challenge));
        return;
      }
    }
    throw new AuthenticationException("The password is not one of this cluster's nodes");
  }

  private byte[] sendNonce(Socket socket) throws IOException {
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    socket.getOutputStream().write(nonce);
    return nonce;
  }

  private static byte[] challenge(byte[] connecting, byte[] accepting, int port) {
    return ByteBuffer.allocate(2 * NONCE_BYTES + Integer.BYTES)
        .put(connecting)
        .put(accepting)
        .putInt(port)
        .array();
  }

  private static byte[] read(DataInputStream in, int length) throws IOException {
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }
}
