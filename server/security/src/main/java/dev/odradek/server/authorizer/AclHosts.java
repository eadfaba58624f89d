package dev.odradek.server.authorizer;

import dev.odradek.metadata.security.Acl;
import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Validates and matches the host of an ACL, which is {@code *}, an IP address or a CIDR block. */
public final class AclHosts {
  private AclHosts() {}

  /**
   * Returns true if the host can match some client. A host name is invalid: it would match nobody,
   * so a DENY with it would silently protect nothing.
   */
  public static boolean isValid(String host) {
    return host.equals(Acl.ANY_HOST) || parseSubnet(host) != null;
  }

  static boolean matches(String host, InetAddress address) {
    if (host.equals(Acl.ANY_HOST)) {
      return true;
    }
    IpSubnetFilterRule subnet = parseSubnet(host);
    return subnet != null && subnet.matches(new InetSocketAddress(address, 0));
  }

  private static @Nullable IpSubnetFilterRule parseSubnet(String host) {
    String[] parts = host.split("/", 2);
    InetAddress first = NetUtil.createInetAddressFromIpAddressString(parts[0]);
    try {
      return first == null
          ? null
          : new IpSubnetFilterRule(
              first,
              parts.length == 2
                  ? Integer.parseInt(parts[1])
                  : first.getAddress().length * Byte.SIZE,
              IpFilterRuleType.ACCEPT);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }
}
