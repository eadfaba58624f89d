package dev.odradek.server.http;

import dev.odradek.server.json.Documents;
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
public record Answer(int status, String contentType, byte[] body, Map<String, String> headers) {
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none';"
          + " frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types lit-html";

  /** The body of every failure. The error is Kafka's name for it, where Kafka has one. */
  @SchemaName("Failure")
  record Failure(String error, String message) {}

  /** Ends the work on a request with this answer. */
  static final class Early extends RuntimeException {
    final transient Answer answer;

    Early(Answer answer) {
      super(null, null, false, false);
      this.answer = answer;
    }
  }

  public static Answer of(String contentType, byte[] body) {
    return new Answer(200, contentType, body, Map.of());
  }

  public static Answer json(int status, Object document) {
    return new Answer(status, "application/json", Documents.write(document), Map.of());
  }

  public static Answer failure(int status, String error, String message) {
    return json(status, new Failure(error, message));
  }

  /** The text finishes the sentence "Too many". */
  static Answer busy(String what) {
    return failure(503, "BROKER_NOT_AVAILABLE", "Too many " + what + ". Try again in a moment.")
        .with("Retry-After", "1");
  }

  public Answer with(String header, String value) {
    return new Answer(status, contentType, body, Map.of(header, value));
  }

  Early early() {
    return new Early(this);
  }

  FullHttpResponse toResponse() {
    var response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status), Unpooled.wrappedBuffer(body));
    response
        .headers()
        .set("Content-Type", contentType)
        .set("Content-Length", body.length)
        .set("Content-Security-Policy", POLICY)
        .set("X-Content-Type-Options", "nosniff")
        .set("Cross-Origin-Resource-Policy", "same-origin")
        .set("Referrer-Policy", "same-origin")
        .set("Cache-Control", "no-store");
    headers.forEach(response.headers()::set);
    return response;
  }
}
