package dev.odradek.server.request;

import java.net.InetSocketAddress;

/** The two ends of a connection, and the name of the listener that accepted it. */
public record ConnectionInfo(String listener, InetSocketAddress local, InetSocketAddress remote) {
  /** The client's host, as Kafka's tools show it. */
  public String host() {
    return "/" + remote.getAddress().getHostAddress();
  }
}
