package dev.odradek.server.request;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.SaslAuthenticateResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireWriter;

/**
 * A decoded request, with its header's fields and its route. Any records in its body are borrowed
 * from its frame.
 */
public record Request(
    Route<?> route, int version, int correlationId, String clientId, Message body) {
  /**
   * The pseudo-version of a raw SASL message after SaslHandshake v0. Neither it nor its response
   * has a header.
   */
  public static final int RAW_SASL_VERSION = -1;

  public ApiKey key() {
    return route.key();
  }

  public boolean isProduce() {
    return key() == ApiKey.PRODUCE;
  }

  public boolean isSasl() {
    return key() == ApiKey.SASL_HANDSHAKE || key() == ApiKey.SASL_AUTHENTICATE;
  }

  /** Writes the response's header and body, without the size prefix. */
  public void writeResponse(WireWriter out, Message response) {
    if (version == RAW_SASL_VERSION) {
      out.raw(((SaslAuthenticateResponse) response).authBytes());
      return;
    }
    out.int32(correlationId);
    // The ApiVersions response header never has tagged fields, because the client has to parse it
    // before it knows which versions the broker supports.
    if (key().isFlexible(version) && key() != ApiKey.API_VERSIONS) {
      out.unsignedVarint(0);
    }
    response.write(out, version);
  }
}
