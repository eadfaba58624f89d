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
import java.lang.reflect.ParameterizedType;
import java.util.Map;

/** A question on its way to another broker, in the data of an Envelope. */
final class QueryEnvelope {
  private record Contents(HttpPrincipal guest, String kind, Record question) {}

  /** Released brokers send and expect these names, so they stay whatever the classes are called. */
  private static final Map<Class<?>, String> WIRE_NAMES =
      Map.of(
          BrokerHealthQuery.class,
          "AskVitals",
          LogOffsetsQuery.class,
          "AskLogs",
          OffsetsForTimeQuery.class,
          "AskOffsetsAt",
          RecordsQuery.class,
          "AskRecords",
          ProduceCommand.class,
          "AskToAppend",
          ListGroupsQuery.class,
          "AskGroupIds",
          DescribeGroupsQuery.class,
          "AskGroups",
          CommitOffsetsCommand.class,
          "AskToCommit",
          ConnectionsQuery.class,
          "AskClients",
          FailedRequestsQuery.class,
          "AskRefusals");

  private QueryEnvelope() {}

  static EnvelopeRequest of(HttpPrincipal principal, BrokerQuery<?> question) {
    return new EnvelopeRequest()
        .requestData(
            JsonCodec.write(
                new Contents(
                    principal,
                    requireNonNull(WIRE_NAMES.get(question.getClass())),
                    (Record) question)));
  }

  static EnvelopeResponse answer(EnvelopeRequest request, ConsoleBackend desk) {
    try {
      ObjectNode contents = JsonCodec.parse(request.requestData());
      Class<?> kind =
          WIRE_NAMES.entrySet().stream()
              .filter(each -> each.getValue().equals(contents.path("kind").textValue()))
              .map(Map.Entry::getKey)
              .findAny()
              .orElse(null);
      if (kind == null
          || !(contents.get("guest") instanceof ObjectNode principal)
          || !(contents.get("question") instanceof ObjectNode fields)) {
        throw HttpApiException.invalid(
            "This broker is of another release, and does not know the question.");
      }
      var question = (BrokerQuery<?>) JsonBinder.bindLeniently(fields, kind);
      return new EnvelopeResponse()
          .responseData(
              JsonCodec.write(
                  question.answer(desk, JsonBinder.bindLeniently(principal, HttpPrincipal.class))));
    } catch (HttpApiException | IllegalArgumentException e) {
      return new EnvelopeResponse()
          .errorCode(e instanceof HttpApiException problem ? problem.error() : INVALID_REQUEST)
          .responseData(String.valueOf(e.getMessage()).getBytes(UTF_8));
    }
  }

  @SuppressWarnings("unchecked") // It is the argument of the question's only interface.
  static <A extends Record> A answerIn(EnvelopeResponse response, BrokerQuery<A> question) {
    byte[] data = requireNonNullElse(response.responseData(), new byte[0]);
    if (response.errorCode() != NONE) {
      ProtocolDescriptions.throwIfError(response.errorCode(), new String(data, UTF_8));
    }
    var type =
        (Class<A>)
            ((ParameterizedType) question.getClass().getGenericInterfaces()[0])
                .getActualTypeArguments()[0];
    return JsonBinder.bindLeniently(JsonCodec.parse(data), type);
  }
}
