package dev.odradek.server.http;

import io.netty.handler.codec.http.HttpHeaders;
import java.net.InetAddress;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A request, free of its connection's buffers. */
@SuppressWarnings("ArrayRecordComponent") // It is handed on, and never compared.
public record WebRequest(
    String method,
    String uri,
    HttpHeaders headers,
    byte[] body,
    InetAddress remoteAddress,
    @Nullable SSLSession tlsSession) {
  public boolean isReadOnly() {
    return method.equals("GET") || method.equals("HEAD");
  }

  boolean isHealthCheck() {
    return isReadOnly() && (uri.equals("/health") || uri.startsWith("/health?"));
  }

  /** That of the client's certificate, if it showed one. */
  @Nullable String certificateSubject() {
    try {
      return tlsSession == null ? null : tlsSession.getPeerPrincipal().getName();
    } catch (SSLPeerUnverifiedException e) {
      return null;
    }
  }
}
