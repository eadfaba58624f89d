package dev.odradek.metadata.zookeeper;

import dev.odradek.platform.FaultyTcpProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** Apache's own ZooKeeper server, in this process. */
public final class TestZooKeeper implements AutoCloseable {
  private static final int TICK_MS = 200;

  private final Path directory;
  private final int port = FaultyTcpProxy.freePort();
  private ZooKeeperServer server;
  private ServerCnxnFactory connections;

  public TestZooKeeper(Path directory) throws IOException, InterruptedException {
    this.directory = Files.createDirectories(directory);
    start();
  }

  public void start() throws IOException, InterruptedException {
    server = new ZooKeeperServer(directory.toFile(), directory.toFile(), TICK_MS);
    server.setMaxSessionTimeout(60_000);
    connections =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    connections.startup(server);
  }

  public int port() {
    return port;
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  public void expireAllSessions() {
    List.copyOf(server.getZKDatabase().getSessionWithTimeOuts().keySet())
        .forEach(server::closeSession);
  }

  @Override
  public void close() throws IOException {
    connections.shutdown();
    server.getTxnLogFactory().close();
  }
}
