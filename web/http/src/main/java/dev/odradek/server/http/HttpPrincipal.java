package dev.odradek.server.http;

import io.netty.util.NetUtil;
import java.net.InetAddress;

/** For whom a question is asked: a user, and the IP address that it came from. */
public record HttpPrincipal(String user, String address) {
  public InetAddress host() {
    return NetUtil.createInetAddressFromIpAddressString(address);
  }
}
