package dev.odradek.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.server.json.JsonCodec;
import dev.odradek.server.json.SchemaName;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP response, independent of Netty's buffers. Every response carries security headers, so
 * whatever its body holds, a browser runs only the console's own scripts and never shows the
 * console inside another site.
 *
 * @param rest the parts of the body that follow {@code body}, or null if that is all of it
 */
@SuppressWarnings("ArrayRecordComponent") // The record is never compared or hashed.
public record WebResponse(
    int status,
    String contentType,
    byte[] body,
    Map<String, String> headers,
    @Nullable BodyParts rest) {
  static final String JSON_LINES = "application/x-ndjson";
  private static final String CONTENT_SECURITY_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none';"
          + " frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types lit-html";

  /**
   * The body of every error response. {@code error} is the name of Kafka's error code, where Kafka
   * has one.
   */
  @SchemaName("Failure")
  record ErrorBody(String error, String message) {}

  /** Stops the processing of a request. {@link HttpRouter} sends the response that it carries. */
  static final class WebResponseException extends RuntimeException {
    final transient WebResponse response;

    WebResponseException(WebResponse response) {
      super(null, null, false, false);
      this.response = response;
    }
  }

  public static WebResponse of(String contentType, byte[] body) {
    return new WebResponse(200, contentType, body, Map.of(), null);
  }

  /** Asks for the first part at once, so that an error in it can still be the response. */
  static WebResponse jsonLines(BodyParts parts) {
    return new WebResponse(
        200, JSON_LINES, requireNonNullElse(parts.next(), new byte[0]), Map.of(), parts);
  }

  public static WebResponse json(int status, Object document) {
    return new WebResponse(status, "application/json", JsonCodec.write(document), Map.of(), null);
  }

  public static WebResponse error(int status, String error, String message) {
    return json(status, new ErrorBody(error, message));
  }

  /**
   * Returns a 503 response that asks the client to retry.
   *
   * @param what completes the sentence "Too many ..."
   */
  static WebResponse busy(String what) {
    return error(503, "BROKER_NOT_AVAILABLE", "Too many " + what + ". Try again in a moment.")
        .withHeader("Retry-After", "1");
  }

  public WebResponse withHeader(String header, String value) {
    return new WebResponse(status, contentType, body, Map.of(header, value), rest);
  }

  WebResponseException toException() {
    return new WebResponseException(this);
  }

  FullHttpResponse toNettyResponse() {
    var response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status), Unpooled.wrappedBuffer(body));
    HttpUtil.setContentLength(response, body.length);
    return withHeaders(response);
  }

  /** Returns the status and the headers, for a body whose length is not known. */
  HttpResponse toNettyHead() {
    return withHeaders(
        new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status)));
  }

  private <R extends HttpResponse> R withHeaders(R response) {
    response
        .headers()
        .set("Content-Type", contentType)
        .set("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        .set("X-Content-Type-Options", "nosniff")
        .set("Cross-Origin-Resource-Policy", "same-origin")
        .set("Referrer-Policy", "same-origin")
        .set("Cache-Control", "no-store");
    headers.forEach(response.headers()::set);
    return response;
  }
}
