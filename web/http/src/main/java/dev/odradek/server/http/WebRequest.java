package dev.odradek.server.http;

import io.netty.handler.codec.http.HttpHeaders;
import java.net.InetAddress;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** An HTTP request, copied out of Netty's buffers so that any thread can serve it. */
@SuppressWarnings("ArrayRecordComponent") // The record is never compared or hashed.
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

  /** Returns the subject of the client's TLS certificate, or null if it presented none. */
  @Nullable String certificateSubject() {
    try {
      return tlsSession == null ? null : tlsSession.getPeerPrincipal().getName();
    } catch (SSLPeerUnverifiedException e) {
      return null;
    }
  }
}
