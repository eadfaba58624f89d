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
 * The start of each connection between two voters, before ZooKeeper's own messages.
 *
 * <p>A connection may open with a number that none of those messages starts with. {@code LOGIN} is
 * followed by a {@link PeerHandshake}. {@code QUESTION} asks whether the voter is empty, and gets
 * one byte in reply. {@code QUESTION_WITH_LOGIN} gets it after the handshake.
 */
final class PeerConnections implements QuorumAuthServer {
  private static final Logger LOG = LoggerFactory.getLogger(PeerConnections.class);
  private static final int LOGIN = 0xcd0d0001;
  private static final int QUESTION = 0xcd0d0002;
  private static final int QUESTION_WITH_LOGIN = 0xcd0d0003;

  /** The election port first reads a voter's number, and no voter has this one. */
  private static final long NO_VOTER = 1000;

  private static final int CONNECT_TIMEOUT_MS = 1000;
  private static final int READ_TIMEOUT_MS = 4000;

  enum Answer {
    EMPTY,
    HAS_METADATA,
    NONE
  }

  private final QuorumLogin login;
  private final PeerHandshake handshake;
  private final boolean hasTls;
  private final BooleanSupplier isEmpty;
  private final QuorumX509Util tls = new QuorumX509Util();
  private final Set<InetSocketAddress> refusing = ConcurrentHashMap.newKeySet();

  PeerConnections(QuorumLogin login, boolean hasTls, BooleanSupplier isEmpty) {
    this.login = login;
    this.handshake = new PeerHandshake(login);
    this.hasTls = hasTls;
    this.isEmpty = isEmpty;
  }

  /** Takes a connection from another voter. ZooKeeper closes it if this throws. */
  @Override
  public void authenticate(Socket socket, DataInputStream in) throws IOException {
    int usualTimeoutMs = socket.getSoTimeout();
    socket.setSoTimeout(READ_TIMEOUT_MS);
    int opening = takeOpening(in);
    if (opening == LOGIN || opening == QUESTION_WITH_LOGIN) {
      handshake.accept(socket, in);
    } else if (login.isRequired()) {
      throw new AuthenticationException("The connection has no login");
    }
    if (opening == QUESTION || opening == QUESTION_WITH_LOGIN) {
      socket.getOutputStream().write(isEmpty.getAsBoolean() ? 1 : 0);
      throw new EOFException("The question has been answered");
    }
    socket.setSoTimeout(usualTimeoutMs);
  }

  /** Returns 0, and leaves the stream as it was, if the connection has none of the openings. */
  private static int takeOpening(DataInputStream in) throws IOException {
    in.mark(Integer.BYTES);
    try {
      int opening = in.readInt();
      if (opening == LOGIN || opening == QUESTION || opening == QUESTION_WITH_LOGIN) {
        return opening;
      }
    } catch (EOFException | SocketTimeoutException e) {
      // A voter that only asks to be called back has nothing more to say.
    }
    in.reset();
    return 0;
  }

  /**
   * Logs in on the connections that this voter makes.
   *
   * @param stepToElectionPort how far above the port that they go to the election port lies
   */
  QuorumAuthLearner outgoing(int stepToElectionPort) {
    return new QuorumAuthLearner() {
      @Override
      public void authenticate(Socket socket, String host) throws IOException {
        var electionPort =
            new InetSocketAddress(socket.getInetAddress(), socket.getPort() + stepToElectionPort);
        // While a cluster is being given a login, some voters lack it and others demand it.
        if (login.isRequired() || (login.isPresent() && ask(electionPort) != Answer.NONE)) {
          logIn(socket, LOGIN);
        }
      }

      @Override
      public void shutdown() {
        PeerConnections.this.shutdown();
      }
    };
  }

  /** Asks the voter at that election port. Each call gets an answer that is new. */
  Answer ask(InetSocketAddress electionPort) {
    try (Socket socket = hasTls ? tls.createSSLSocket() : new Socket()) {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(READ_TIMEOUT_MS);
      socket.connect(electionPort, CONNECT_TIMEOUT_MS);
      socket.getOutputStream().write(ByteBuffer.allocate(Long.BYTES).putLong(NO_VOTER).array());
      if (login.isPresent()) {
        logIn(socket, QUESTION_WITH_LOGIN);
      } else {
        send(socket, QUESTION);
      }
      return switch (socket.getInputStream().read()) {
        case 1 -> Answer.EMPTY;
        case 0 -> Answer.HAS_METADATA;
        default -> Answer.NONE;
      };
    } catch (IOException | X509Exception e) {
      return Answer.NONE;
    }
  }

  private void logIn(Socket socket, int opening) throws IOException {
    var voter = new InetSocketAddress(socket.getInetAddress(), socket.getPort());
    try {
      send(socket, opening);
      handshake.connect(socket);
      refusing.remove(voter);
    } catch (EOFException | AuthenticationException e) {
      if (login.isRequired() && refusing.add(voter)) {
        LOG.warn(
            "The voter at {}:{} did not accept this node's login. {}",
            voter.getHostString(),
            voter.getPort(),
            Ensemble.CURE_FOR_LOGIN);
      }
      throw e;
    }
  }

  private static void send(Socket socket, int opening) throws IOException {
    socket.getOutputStream().write(ByteBuffer.allocate(Integer.BYTES).putInt(opening).array());
  }

  @Override
  public void shutdown() {
    tls.close();
  }
}
