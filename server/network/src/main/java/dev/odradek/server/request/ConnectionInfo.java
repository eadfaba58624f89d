package dev.odradek.server.request;

import java.net.InetSocketAddress;

/** The two ends of a connection, and the name of the listener that accepted it. */
public record ConnectionInfo(String listener, InetSocketAddress local, InetSocketAddress remote) {
  /** Returns the client's host in the form that Kafka's tools show, such as {@code /10.0.0.1}. */
  public String host() {
    return "/" + remote.getAddress().getHostAddress();
  }
}
