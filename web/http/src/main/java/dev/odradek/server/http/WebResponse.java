package dev.odradek.server.http;

import dev.odradek.server.json.JsonCodec;
import dev.odradek.server.json.SchemaName;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.util.Map;

/**
 * A response. Whatever it holds, a browser may run only the console's own files, and only in the
 * console.
 */
@SuppressWarnings("ArrayRecordComponent") // It is handed on, and never compared.
public record WebResponse(
    int status, String contentType, byte[] body, Map<String, String> headers) {
  private static final String CONTENT_SECURITY_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none';"
          + " frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types lit-html";

  /** The body of every failure. The error is Kafka's name for it, where Kafka has one. */
  @SchemaName("Failure")
  record ErrorBody(String error, String message) {}

  /** Ends the work on a request with this answer. */
  static final class WebResponseException extends RuntimeException {
    final transient WebResponse response;

    WebResponseException(WebResponse response) {
      super(null, null, false, false);
      this.response = response;
    }
  }

  public static WebResponse of(String contentType, byte[] body) {
    return new WebResponse(200, contentType, body, Map.of());
  }

  public static WebResponse json(int status, Object document) {
    return new WebResponse(status, "application/json", JsonCodec.write(document), Map.of());
  }

  public static WebResponse error(int status, String error, String message) {
    return json(status, new ErrorBody(error, message));
  }

  /** The text finishes the sentence "Too many". */
  static WebResponse busy(String what) {
    return error(503, "BROKER_NOT_AVAILABLE", "Too many " + what + ". Try again in a moment.")
        .withHeader("Retry-After", "1");
  }

  public WebResponse withHeader(String header, String value) {
    return new WebResponse(status, contentType, body, Map.of(header, value));
  }

  WebResponseException toException() {
    return new WebResponseException(this);
  }

  FullHttpResponse toNettyResponse() {
    var response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status), Unpooled.wrappedBuffer(body));
    response
        .headers()
        .set("Content-Type", contentType)
        .set("Content-Length", body.length)
        .set("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        .set("X-Content-Type-Options", "nosniff")
        .set("Cross-Origin-Resource-Policy", "same-origin")
        .set("Referrer-Policy", "same-origin")
        .set("Cache-Control", "no-store");
    headers.forEach(response.headers()::set);
    return response;
  }
}
