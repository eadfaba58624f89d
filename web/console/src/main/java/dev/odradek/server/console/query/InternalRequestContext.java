package dev.odradek.server.console.query;

import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.request.ConnectionInfo;
import dev.odradek.server.request.RequestContext;
import dev.odradek.server.security.SaslServerAuthenticator;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;

/**
 * The context of a Kafka request that the console makes inside the broker, on behalf of an HTTP
 * principal. That principal's ACLs apply. There is no connection and no quota.
 */
record InternalRequestContext(
    HttpPrincipal httpPrincipal,
    int version,
    ConsoleAuthorizer authorizer,
    String listenerName,
    Executor executor)
    implements RequestContext {
  @Override
  public String clientId() {
    return "odradek-console";
  }

  @Override
  public ConnectionInfo connectionInfo() {
    return new ConnectionInfo(
        listenerName,
        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
        new InetSocketAddress(httpPrincipal.host(), 0));
  }

  @Override
  public SaslServerAuthenticator authenticator() {
    throw new IllegalStateException("An HTTP principal has no SASL session");
  }

  @Override
  public Permissions permissions() {
    return authorizer.permissionsOf(httpPrincipal);
  }

  @Override
  public int maxFetchBytesByQuota() {
    return Integer.MAX_VALUE;
  }

  @Override
  public Executor eventLoop() {
    return executor;
  }

  @Override
  public void exemptFromQuotas() {}

  @Override
  public void finishAppending() {}

  @Override
  public void onCompleteEarly(Runnable completeNow) {}

  @Override
  public void sendNoResponse() {}

  @Override
  public void closeAfterResponse(String reason) {}
}
