package dev.odradek.server.console.query;

import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.odradek.protocol.message.EnvelopeRequest;
import dev.odradek.protocol.message.EnvelopeResponse;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.json.JsonBinder;
import dev.odradek.server.json.JsonCodec;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The wire format of a query between brokers. The data of an Envelope request is a JSON object with
 * the principal, the query's wire name and the query. The data of the response is the result as
 * JSON or, with an error code, the error's message as text.
 *
 * <p>The two brokers may be of different releases. Unknown fields are therefore ignored, and an
 * unknown wire name is an ordinary error.
 */
public final class QueryEnvelope {
  /** The components' names are JSON fields that released brokers expect. */
  private record Contents(HttpPrincipal guest, String kind, BrokerQuery<?> question) {}

  /** Released brokers send and expect these names, so they stay whatever the classes are called. */
  private static final Map<Class<? extends BrokerQuery<?>>, String> WIRE_NAMES =
      Map.ofEntries(
          Map.entry(BrokerHealthQuery.class, "AskVitals"),
          Map.entry(LogOffsetsQuery.class, "AskLogs"),
          Map.entry(OffsetsForTimeQuery.class, "AskOffsetsAt"),
          Map.entry(RecordsQuery.class, "AskRecords"),
          Map.entry(ExportQuery.class, "Export"),
          Map.entry(ProduceCommand.class, "AskToAppend"),
          Map.entry(ListGroupsQuery.class, "AskGroupIds"),
          Map.entry(DescribeGroupsQuery.class, "AskGroups"),
          Map.entry(CommitOffsetsCommand.class, "AskToCommit"),
          Map.entry(AlterShareOffsetsCommand.class, "AlterShareOffsets"),
          Map.entry(DeleteGroupCommand.class, "DeleteGroup"),
          Map.entry(ConnectionsQuery.class, "AskClients"),
          Map.entry(FailedRequestsQuery.class, "AskRefusals"));

  private QueryEnvelope() {}

  static EnvelopeRequest wrap(HttpPrincipal principal, BrokerQuery<?> query) {
    String wireName = requireNonNull(WIRE_NAMES.get(query.getClass()));
    return new EnvelopeRequest()
        .requestData(JsonCodec.write(new Contents(principal, wireName, query)));
  }

  /** Handles the query in a request from another broker, and returns its result or its error. */
  public static EnvelopeResponse serve(EnvelopeRequest request, QueryDispatcher dispatcher) {
    try {
      ObjectNode contents = JsonCodec.parse(request.requestData());
      Class<? extends BrokerQuery<?>> type = typeNamed(contents.path("kind").asText());
      if (type == null
          || !(contents.get("guest") instanceof ObjectNode principal)
          || !(contents.get("question") instanceof ObjectNode fields)) {
        throw HttpApiException.invalid(
            "This broker is of another release, and does not know the question.");
      }
      BrokerQuery<?> query = JsonBinder.bindLeniently(fields, type);
      Record result =
          dispatcher.dispatch(JsonBinder.bindLeniently(principal, HttpPrincipal.class), query);
      return new EnvelopeResponse().responseData(JsonCodec.write(result));
    } catch (HttpApiException | IllegalArgumentException e) {
      return new EnvelopeResponse()
          .errorCode(e instanceof HttpApiException expected ? expected.error() : INVALID_REQUEST)
          .responseData(String.valueOf(e.getMessage()).getBytes(UTF_8));
    }
  }

  private static @Nullable Class<? extends BrokerQuery<?>> typeNamed(String wireName) {
    return WIRE_NAMES.keySet().stream()
        .filter(type -> wireName.equals(WIRE_NAMES.get(type)))
        .findAny()
        .orElse(null);
  }

  /** Returns the result in a response, or throws its error as an {@link HttpApiException}. */
  static <R extends Record> R unwrapResult(EnvelopeResponse response, BrokerQuery<R> query) {
    byte[] data = requireNonNullElse(response.responseData(), new byte[0]);
    if (response.errorCode() != NONE) {
      ProtocolDescriptions.throwIfError(response.errorCode(), new String(data, UTF_8));
    }
    return JsonBinder.bindLeniently(JsonCodec.parse(data), query.resultType());
  }
}
