package dev.odradek.metadata.zookeeper;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import javax.security.sasl.AuthenticationException;
import org.apache.zookeeper.common.QuorumX509Util;
import org.apache.zookeeper.common.X509Exception;
import org.apache.zookeeper.server.quorum.auth.QuorumAuthLearner;
import org.apache.zookeeper.server.quorum.auth.QuorumAuthServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Handles the start of each connection between two voters, before ZooKeeper's own messages.
 *
 * <p>A connection may open with a preamble, a number that none of those messages starts with.
 * {@code AUTHENTICATE} is followed by a {@link VoterHandshake}. {@code STATUS_REQUEST} asks whether
 * the voter is empty, and gets a response of one byte. {@code AUTHENTICATED_STATUS_REQUEST} gets
 * that response after the handshake.
 */
final class VoterConnections implements QuorumAuthServer {
  private static final Logger LOG = LoggerFactory.getLogger(VoterConnections.class);
  private static final int AUTHENTICATE = 0xcd0d0001;
  private static final int STATUS_REQUEST = 0xcd0d0002;
  private static final int AUTHENTICATED_STATUS_REQUEST = 0xcd0d0003;

  /** The election port first reads a voter's id, and no voter has this one. */
  private static final long NO_VOTER = 1000;

  private static final int CONNECT_TIMEOUT_MS = 1000;
  private static final int READ_TIMEOUT_MS = 4000;

  enum VoterStatus {
    EMPTY,
    HAS_METADATA,
    UNKNOWN
  }

  private final QuorumAuthConfig auth;
  private final VoterHandshake handshake;
  private final boolean hasTls;
  private final BooleanSupplier isEmpty;
  private final QuorumX509Util tls = new QuorumX509Util();
  private final Set<InetSocketAddress> rejectingVoters = ConcurrentHashMap.newKeySet();

  VoterConnections(QuorumAuthConfig auth, boolean hasTls, BooleanSupplier isEmpty) {
    this.auth = auth;
    this.handshake = new VoterHandshake(auth);
    this.hasTls = hasTls;
    this.isEmpty = isEmpty;
  }

  /** Accepts a connection from another voter. ZooKeeper closes it if this throws. */
  @Override
  public void authenticate(Socket socket, DataInputStream in) throws IOException {
    int usualTimeoutMs = socket.getSoTimeout();
    socket.setSoTimeout(READ_TIMEOUT_MS);
    int preamble = readPreamble(in);
    if (preamble == AUTHENTICATE || preamble == AUTHENTICATED_STATUS_REQUEST) {
      handshake.accept(socket, in);
    } else if (auth.isRequired()) {
      throw new AuthenticationException("The connection has no login");
    }
    if (preamble == STATUS_REQUEST || preamble == AUTHENTICATED_STATUS_REQUEST) {
      socket.getOutputStream().write(isEmpty.getAsBoolean() ? 1 : 0);
      throw new EOFException("The question has been answered");
    }
    socket.setSoTimeout(usualTimeoutMs);
  }

  /** Returns the preamble. If there is none, it returns 0 and leaves the stream as it was. */
  private static int readPreamble(DataInputStream in) throws IOException {
    in.mark(Integer.BYTES);
    try {
      int preamble = in.readInt();
      if (preamble == AUTHENTICATE
          || preamble == STATUS_REQUEST
          || preamble == AUTHENTICATED_STATUS_REQUEST) {
        return preamble;
      }
    } catch (EOFException | SocketTimeoutException e) {
      // A voter that only wants to be connected back to sends nothing more.
    }
    in.reset();
    return 0;
  }

  /**
   * Returns the authenticator for the connections that this voter opens.
   *
   * @param electionPortOffset what to add to the port of such a connection to get the election port
   */
  QuorumAuthLearner outgoing(int electionPortOffset) {
    return new QuorumAuthLearner() {
      @Override
      public void authenticate(Socket socket, String host) throws IOException {
        var electionPort =
            new InetSocketAddress(socket.getInetAddress(), socket.getPort() + electionPortOffset);
        // While a password is being rolled out, some voters lack it and others require it.
        if (auth.isRequired()
            || (auth.isPresent() && requestStatus(electionPort) != VoterStatus.UNKNOWN)) {
          authenticateTo(socket, AUTHENTICATE);
        }
      }

      @Override
      public void shutdown() {
        VoterConnections.this.shutdown();
      }
    };
  }

  /** Asks the voter at that election port whether it is empty. The result is never cached. */
  VoterStatus requestStatus(InetSocketAddress electionPort) {
    try (Socket socket = hasTls ? tls.createSSLSocket() : new Socket()) {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(READ_TIMEOUT_MS);
      socket.connect(electionPort, CONNECT_TIMEOUT_MS);
      socket.getOutputStream().write(ByteBuffer.allocate(Long.BYTES).putLong(NO_VOTER).array());
      if (auth.isPresent()) {
        authenticateTo(socket, AUTHENTICATED_STATUS_REQUEST);
      } else {
        send(socket, STATUS_REQUEST);
      }
      return switch (socket.getInputStream().read()) {
        case 1 -> VoterStatus.EMPTY;
        case 0 -> VoterStatus.HAS_METADATA;
        default -> VoterStatus.UNKNOWN;
      };
    } catch (IOException | X509Exception e) {
      return VoterStatus.UNKNOWN;
    }
  }

  private void authenticateTo(Socket socket, int preamble) throws IOException {
    var voter = new InetSocketAddress(socket.getInetAddress(), socket.getPort());
    try {
      send(socket, preamble);
      handshake.connect(socket);
      rejectingVoters.remove(voter);
    } catch (EOFException | AuthenticationException e) {
      if (auth.isRequired() && rejectingVoters.add(voter)) {
        LOG.warn(
            "The voter at {}:{} did not accept this node's login. {}",
            voter.getHostString(),
            voter.getPort(),
            ZkConnectConfig.QUORUM_SECRET_ADVICE);
      }
      throw e;
    }
  }

  private static void send(Socket socket, int preamble) throws IOException {
    socket.getOutputStream().write(ByteBuffer.allocate(Integer.BYTES).putInt(preamble).array());
  }

  @Override
  public void shutdown() {
    tls.close();
  }
}
