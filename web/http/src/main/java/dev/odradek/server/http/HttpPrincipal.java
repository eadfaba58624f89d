package dev.odradek.server.http;

import io.netty.util.NetUtil;
import java.net.InetAddress;

/**
 * The authenticated principal of an HTTP request. It travels with each query to other brokers,
 * which apply its ACLs, so the names of its components are on the wire.
 *
 * @param address the client's IP address
 */
public record HttpPrincipal(String user, String address) {
  public InetAddress host() {
    return NetUtil.createInetAddressFromIpAddressString(address);
  }
}
