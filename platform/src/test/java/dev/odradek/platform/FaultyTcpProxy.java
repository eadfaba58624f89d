package dev.odradek.platform;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** A TCP proxy to a loopback port, which can drop one response or all traffic. */
public final class FaultyTcpProxy implements Closeable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final int targetPort;
  private final int port;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicReference<String> dropResponseAfterText = new AtomicReference<>();
  private final AtomicInteger droppedResponses = new AtomicInteger();
  private volatile ServerSocket listener;
  private volatile CompletableFuture<Void> accepting;
  private volatile boolean isDroppingTraffic;

  public FaultyTcpProxy(int port, int targetPort) throws IOException {
    this.targetPort = targetPort;
    this.port = listen(port);
  }

  /**
   * Returns an unused port from below the range that the system assigns to outgoing connections.
   */
  public static int freePort() {
    return new Random()
        .ints(1000, 20_000, 29_000)
        .filter(FaultyTcpProxy::isFree)
        .findFirst()
        .orElseThrow();
  }

  private static boolean isFree(int port) {
    try (var socket = new ServerSocket(port, 1, LOOPBACK)) {
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  public int port() {
    return port;
  }

  /** Accepts connections again after {@link #close}. */
  public void reopen() throws IOException {
    if (listener.isClosed()) {
      listen(port);
    }
  }

  private int listen(int wantedPort) throws IOException {
    var socket = new ServerSocket(wantedPort, 50, LOOPBACK);
    listener = socket;
    accepting =
        run(
            () -> {
              while (true) {
                Socket client = socket.accept();
                run(() -> forward(client), client);
              }
            },
            socket);
    return socket.getLocalPort();
  }

  private void forward(Socket client) throws IOException {
    try (var server = new Socket(LOOPBACK, targetPort)) {
      sockets.add(client);
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      var shouldDropResponse = new AtomicBoolean();
      run(
          () ->
              pump(
                  server,
                  client,
                  bytes -> !shouldDropResponse.get() || droppedResponses.incrementAndGet() < 0),
          client);
      pump(
          client,
          server,
          bytes -> {
            String text = dropResponseAfterText.get();
            if (text != null
                && new String(bytes, ISO_8859_1).contains(text)
                && dropResponseAfterText.compareAndSet(text, null)) {
              shouldDropResponse.set(true);
            }
            return true;
          });
    } finally {
      sockets.remove(client);
    }
  }

  private void pump(Socket from, Socket to, Predicate<byte[]> shouldContinue) throws IOException {
    var buffer = new byte[64 << 10];
    boolean hasLostBytes = false;
    for (int count;
        (count = from.getInputStream().read(buffer)) > 0
            && shouldContinue.test(Arrays.copyOf(buffer, count)); ) {
      hasLostBytes |= isDroppingTraffic;
      if (!hasLostBytes) {
        to.getOutputStream().write(buffer, 0, count);
      } else if (!isDroppingTraffic) {
        return;
      }
    }
  }

  private interface Work {
    void run() throws IOException;
  }

  private static CompletableFuture<Void> run(Work work, Closeable afterwards) {
    var done = new CompletableFuture<Void>();
    Threads.named("proxy")
        .newThread(
            () -> {
              try (afterwards) {
                work.run();
              } catch (IOException e) {
                // One side has closed, which closes the other.
              }
              done.complete(null);
            })
        .start();
    return done;
  }

  /**
   * Forwards the next request that contains the text, but closes its connection before the
   * response.
   */
  public void dropResponseTo(String text) {
    dropResponseAfterText.set(text);
  }

  public int droppedResponses() {
    return droppedResponses.get();
  }

  /** Silently drops all traffic, as a network partition does. */
  public void dropTraffic() {
    isDroppingTraffic = true;
  }

  /** Forwards traffic again. It closes the open connections, which may have lost bytes. */
  public void restoreTraffic() throws IOException {
    isDroppingTraffic = false;
    closeConnections();
  }

  private void closeConnections() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    accepting.join(); // The port stays bound for as long as a thread is blocked in accept.
    closeConnections();
  }
}
