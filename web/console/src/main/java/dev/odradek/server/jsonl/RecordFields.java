package dev.odradek.server.jsonl;

import static dev.odradek.platform.Sanitizer.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the fields of one record's JSON object. It works on tokens and not on a tree, which would
 * lose repeated headers and respell the numbers in a value.
 */
final class RecordFields {
  private static final int MAX_NUMBER_LENGTH = 100;

  /** A key or a value before it is decoded, since the field with its encoding may follow it. */
  private record Content(@Nullable String text, boolean isString) {
    static final Content NULL = new Content(null, false);
  }

  private record Header(String name, Content value, @Nullable Encoding encoding) {}

  private final JsonParser json;
  private final JsonFactory factory;
  private final Charset charset;
  private final Set<String> seen = new HashSet<>();
  private final List<Header> headers = new ArrayList<>();
  private @Nullable String topic;
  private @Nullable Integer partition;
  private @Nullable Long timestamp;
  private Content key = Content.NULL;
  private Content value = Content.NULL;
  private @Nullable Encoding encoding;
  private @Nullable Encoding keyEncoding;
  private @Nullable Encoding valueEncoding;

  RecordFields(JsonParser json, JsonFactory factory, Charset charset) {
    this.json = json;
    this.factory = factory;
    this.charset = charset;
  }

  /** Reads the object at whose first token the parser stands. */
  RecordLine read() throws IOException {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      throw charset.equals(UTF_8)
          ? new IllegalArgumentException(
              "It is not a JSON object. Write a record as {\"topic\": \"orders\", \"value\": \"tea\"}.")
          : RecordLineParser.notUtf8();
    }
    for (String name = nextField(seen); name != null; name = nextField(seen)) {
      readField(name);
    }
    requireAtMostOne("value", "payload");
    requireAtMostOne("timestamp", "ts");
    if (!charset.equals(UTF_8) && !(seen.contains("payload") && seen.contains("offset"))) {
      throw RecordLineParser.notUtf8();
    }
    return new RecordLine(
        topic,
        partition,
        timestamp,
        decode(key, keyEncoding, "key"),
        decode(value, valueEncoding, "value"),
        headers.stream().map(this::decode).toList());
  }

  /** Moves to the value of the next field and returns its name, or null at the object's end. */
  private @Nullable String nextField(Set<String> earlier) throws IOException {
    String name = json.nextFieldName();
    if (name != null) {
      require(earlier.add(name), "The field %s is given twice. Remove one.", name);
      json.nextToken();
    }
    return name;
  }

  private void readField(String name) throws IOException {
    switch (name) {
      case "topic" -> topic = text(name);
      case "partition" -> {
        Long index = wholeNumber(name, 0, Integer.MAX_VALUE - 1, "a whole number from 0");
        partition = index == null ? null : index.intValue();
      }
      case "timestamp", "ts" ->
          timestamp =
              wholeNumber(
                  name,
                  BatchView.NO_TIMESTAMP,
                  Long.MAX_VALUE,
                  "a whole number of milliseconds since 1970");
      case "key" -> key = content();
      case "value", "payload" -> value = content();
      case "headers" -> readHeaders();
      case "encoding" -> encoding = encoding(name);
      case "keyEncoding" -> keyEncoding = encoding(name);
      case "valueEncoding" -> valueEncoding = encoding(name);
      // With these, kcat says where it has found the record.
      case "offset", "broker", "tstype" -> json.skipChildren();
      default ->
          throw new IllegalArgumentException(
              "There is no field %s. Choose from topic, partition, key, value, headers, timestamp, encoding, keyEncoding, valueEncoding."
                  .formatted(quote(name)));
    }
  }

  private void readHeaders() throws IOException {
    if (json.currentToken() == JsonToken.START_OBJECT) {
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        json.nextToken();
        headers.add(new Header(name, content(), null));
      }
    } else if (json.currentToken() == JsonToken.START_ARRAY) {
      while (json.nextToken() != JsonToken.END_ARRAY) {
        headers.add(
            json.currentToken() == JsonToken.VALUE_STRING
                ? readNameThenValue()
                : readHeaderObject());
      }
    } else if (json.currentToken() != JsonToken.VALUE_NULL) {
      throw new IllegalArgumentException("The field headers has to be an object or a list.");
    }
  }

  /** Reads a header from kcat's list, in which names and values take turns. */
  private Header readNameThenValue() throws IOException {
    String name = json.getText();
    json.nextToken();
    require(
        json.currentToken().isScalarValue(),
        "The header %s has no value after it. Write the headers as {\"name\": \"value\"}.",
        name);
    return new Header(name, content(), null);
  }

  private Header readHeaderObject() throws IOException {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      throw new IllegalArgumentException(
          "The field headers[*] has to be an object, with a name and a value.");
    }
    Set<String> fields = new HashSet<>();
    String name = null;
    Content content = Content.NULL;
    Encoding ownEncoding = null;
    for (String field = nextField(fields); field != null; field = nextField(fields)) {
      switch (field) {
        case "name" -> name = text(field);
        case "value" -> content = content();
        case "encoding" -> ownEncoding = encoding(field);
        default ->
            throw new IllegalArgumentException(
                "There is no field %s in a header. Choose from name, value, encoding."
                    .formatted(quote(field)));
      }
    }
    if (name == null) {
      throw new IllegalArgumentException("The field name is missing in a header. Give it a value.");
    }
    return new Header(name, content, ownEncoding);
  }

  private @Nullable String text(String field) throws IOException {
    if (!json.currentToken().isScalarValue()) {
      throw new IllegalArgumentException("The field " + field + " has to be a plain value.");
    }
    return json.currentToken() == JsonToken.VALUE_NULL ? null : json.getText();
  }

  private @Nullable Encoding encoding(String field) throws IOException {
    String name = text(field);
    return name == null ? null : Encoding.named(field, name);
  }

  private @Nullable Long wholeNumber(String field, long min, long max, String expected)
      throws IOException {
    String text = text(field);
    if (text == null) {
      return null;
    }
    try {
      // Data frames write whole numbers with a point. Parsing a very long number would take
      // minutes.
      long number =
          text.length() > MAX_NUMBER_LENGTH
              ? min - 1
              : new BigDecimal(text.strip()).longValueExact();
      if (number >= min && number <= max) {
        return number;
      }
    } catch (NumberFormatException | ArithmeticException e) {
      // The message below fits these mistakes too.
    }
    throw new IllegalArgumentException(
        "The field %s has to be %s, not %s.".formatted(field, expected, quote(text)));
  }

  /** Reads a string as its text, and any other JSON without the spaces between its tokens. */
  private Content content() throws IOException {
    if (json.currentToken().isScalarValue()) {
      return json.currentToken() == JsonToken.VALUE_NULL
          ? Content.NULL
          : new Content(json.getText(), json.currentToken() == JsonToken.VALUE_STRING);
    }
    var compact = new StringWriter();
    try (JsonGenerator copy = factory.createGenerator(compact)) {
      do {
        if (json.currentToken().isNumeric()) {
          copy.writeNumber(json.getText());
        } else {
          copy.copyCurrentEvent(json);
        }
      } while (!copy.getOutputContext().inRoot() && json.nextToken() != null);
    }
    return new Content(compact.toString(), false);
  }

  private BatchBuilder.Header decode(Header header) {
    byte[] name = Encoding.TEXT.decode(header.name, charset, "name of a header");
    byte[] bytes = decode(header.value, header.encoding, "value of a header");
    return new BatchBuilder.Header(
        new String(name, UTF_8), bytes == null ? null : ByteBuffer.wrap(bytes));
  }

  private byte @Nullable [] decode(Content content, @Nullable Encoding own, String what) {
    if (content.text == null) {
      return null;
    }
    Encoding chosen = own != null ? own : requireNonNullElse(encoding, Encoding.TEXT);
    if (!content.isString && chosen != Encoding.TEXT) {
      throw new IllegalArgumentException(
          "The %s has an encoding, so it has to be a string.".formatted(what));
    }
    return chosen.decode(content.text, charset, what);
  }

  private void requireAtMostOne(String field, String kcatsField) {
    if (seen.contains(field) && seen.contains(kcatsField)) {
      throw new IllegalArgumentException(
          "The fields %s and %s mean the same. Remove one.".formatted(field, kcatsField));
    }
  }

  private static void require(boolean condition, String message, String name) {
    if (!condition) {
      throw new IllegalArgumentException(message.replace("%s", quote(name)));
    }
  }
}
