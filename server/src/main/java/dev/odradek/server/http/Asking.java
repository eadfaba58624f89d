package dev.odradek.server.http;

import io.netty.handler.codec.http.HttpHeaders;
import java.net.InetAddress;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A request, free of its connection's buffers. */
@SuppressWarnings("ArrayRecordComponent") // It is handed on, and never compared.
public record Asking(
    String method,
    String uri,
    HttpHeaders headers,
    byte[] body,
    InetAddress from,
    @Nullable SSLSession tls) {
  public boolean onlyReads() {
    return method.equals("GET") || method.equals("HEAD");
  }

  boolean isForHealth() {
    return onlyReads() && (uri.equals("/health") || uri.startsWith("/health?"));
  }

  /** That of the client's certificate, if it showed one. */
  @Nullable String subject() {
    try {
      return tls == null ? null : tls.getPeerPrincipal().getName();
    } catch (SSLPeerUnverifiedException e) {
      return null;
    }
  }
}
