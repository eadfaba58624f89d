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
record InternalRequestContext(ConsoleBackend desk, HttpPrincipal httpPrincipal, int version)
    implements RequestContext {
  @Override
  public String clientId() {
    return "odradek-console";
  }

  @Override
  public ConnectionInfo connectionInfo() {
    return new ConnectionInfo(
        desk.settings().interBrokerListener(),
        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
        new InetSocketAddress(httpPrincipal.host(), 0));
  }

  @Override
  public SaslServerAuthenticator authenticator() {
    throw new IllegalStateException("A guest has logged in over HTTP");
  }

  @Override
  public Permissions permissions() {
    return desk.rightsOf(httpPrincipal);
  }

  @Override
  public int maxFetchBytesByQuota() {
    return Integer.MAX_VALUE;
  }

  @Override
  public Executor eventLoop() {
    return desk.threads();
  }

  @Override
  public void exemptFromQuotas() {}

  @Override
  public void finishAppending() {}

  @Override
  public void onCompleteEarly(Runnable answerNow) {}

  @Override
  public void sendNoResponse() {}

  @Override
  public void closeAfterResponse(String reason) {}
}
