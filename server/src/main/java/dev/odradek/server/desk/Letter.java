package dev.odradek.server.desk;

import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.protocol.message.EnvelopeRequest;
import dev.odradek.protocol.message.EnvelopeResponse;
import dev.odradek.server.json.Binder;
import dev.odradek.server.json.Documents;
import java.lang.reflect.ParameterizedType;
import java.util.Map;

/** A question on its way to another broker, in the data of an Envelope. */
final class Letter {
  private record Contents(Guest guest, String kind, Record question) {}

  /** Released brokers send and expect these names, so they stay whatever the classes are called. */
  private static final Map<Class<?>, String> WIRE_NAMES =
      Map.of(
          AskVitals.class,
          "AskVitals",
          AskLogs.class,
          "AskLogs",
          AskOffsetsAt.class,
          "AskOffsetsAt",
          AskRecords.class,
          "AskRecords",
          AskToAppend.class,
          "AskToAppend",
          AskGroupIds.class,
          "AskGroupIds",
          AskGroups.class,
          "AskGroups",
          AskToCommit.class,
          "AskToCommit",
          AskClients.class,
          "AskClients",
          AskRefusals.class,
          "AskRefusals");

  private Letter() {}

  static EnvelopeRequest of(Guest guest, Question<?> question) {
    return new EnvelopeRequest()
        .requestData(
            Documents.write(
                new Contents(
                    guest,
                    requireNonNull(WIRE_NAMES.get(question.getClass())),
                    (Record) question)));
  }

  static EnvelopeResponse answer(EnvelopeRequest request, Desk desk) {
    try {
      Map<String, Object> contents = Documents.parse(request.requestData());
      Class<?> kind =
          WIRE_NAMES.entrySet().stream()
              .filter(each -> each.getValue().equals(contents.get("kind")))
              .map(Map.Entry::getKey)
              .findAny()
              .orElse(null);
      if (kind == null
          || !(contents.get("guest") instanceof Map<?, ?> guest)
          || !(contents.get("question") instanceof Map<?, ?> fields)) {
        throw Problem.invalid("This broker is of another release, and does not know the question.");
      }
      var question = (Question<?>) Binder.LENIENT.bind(fields, kind);
      return new EnvelopeResponse()
          .responseData(
              Documents.write(question.answer(desk, Binder.LENIENT.bind(guest, Guest.class))));
    } catch (Problem | IllegalArgumentException e) {
      return new EnvelopeResponse()
          .errorCode(e instanceof Problem problem ? problem.error() : INVALID_REQUEST)
          .responseData(String.valueOf(e.getMessage()).getBytes(UTF_8));
    }
  }

  @SuppressWarnings("unchecked") // It is the argument of the question's only interface.
  static <A extends Record> A answerIn(EnvelopeResponse response, Question<A> question) {
    byte[] data = requireNonNullElse(response.responseData(), new byte[0]);
    if (response.errorCode() != NONE) {
      PlainWords.throwIfError(response.errorCode(), new String(data, UTF_8));
    }
    var type =
        (Class<A>)
            ((ParameterizedType) question.getClass().getGenericInterfaces()[0])
                .getActualTypeArguments()[0];
    return Binder.LENIENT.bind(Documents.parse(data), type);
  }
}
