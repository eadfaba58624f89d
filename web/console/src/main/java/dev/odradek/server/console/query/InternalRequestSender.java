package dev.odradek.server.console.query;

import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.request.DispatchTable;
import java.util.concurrent.Executor;

/**
 * Passes a Kafka request straight to this broker's handler for it, on behalf of an HTTP principal.
 * The console makes all of its changes this way, so they get the same authorization and validation
 * as a Kafka client's.
 */
public record InternalRequestSender(
    DispatchTable dispatchTable, ConsoleAuthorizer authorizer, String listener, Executor executor) {
  /** The timeout to put in a request that changes something. */
  public static final int WRITE_TIMEOUT_MS = 8000;

  public <R> R send(
      HttpPrincipal principal, ApiKey api, int version, Message request, Class<R> responseType) {
    var context = new InternalRequestContext(principal, version, authorizer, listener, executor);
    return responseType.cast(Awaits.await(dispatchTable.routeOf(api).handle(context, request)));
  }
}
