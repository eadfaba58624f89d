package dev.odradek.server.request;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.SaslAuthenticateResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireWriter;

/** A decoded request. Any records in its body are borrowed from its frame. */
public record Request(
    Route<?> route, int version, int correlationId, String clientId, Message body) {
  /** As a version: a SASL message with no header, whose answer has none either. */
  public static final int RAW_SASL_VERSION = -1;

  public ApiKey key() {
    return route.key();
  }

  /** Writes all of the response's frame but its size. */
  public void writeResponse(WireWriter out, Message response) {
    if (version == RAW_SASL_VERSION) {
      out.raw(((SaslAuthenticateResponse) response).authBytes());
      return;
    }
    out.int32(correlationId);
    // A client reads the answer to ApiVersions before it knows which headers we can write.
    if (key().isFlexible(version) && key() != ApiKey.API_VERSIONS) {
      out.unsignedVarint(0);
    }
    response.write(out, version);
  }
}
