package dev.odradek.server.lab.fault;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reserves the ports of a broker that is down, so that the OS does not give them to another socket
 * before the restart. It binds them without listening, so connections are still refused. That works
 * only on Linux, and elsewhere this class does nothing.
 */
public final class PortReservation implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PortReservation.class);

  private final List<Socket> sockets = new ArrayList<>();

  public void reserve(int port) {
    if (System.getProperty("os.name").equals("Linux")) {
      var socket = new Socket();
      sockets.add(socket);
      try {
        socket.setReuseAddress(true);
        socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      } catch (IOException e) {
        LOG.debug("Port {} is taken already, which a restart will report", port, e);
      }
    }
  }

  @Override
  public void close() {
    try {
      while (!sockets.isEmpty()) {
        sockets.remove(0).close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
