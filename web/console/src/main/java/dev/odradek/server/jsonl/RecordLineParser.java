package dev.odradek.server.jsonl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import dev.odradek.server.json.JsonCodec;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.function.Consumer;

/**
 * Parses records from JSON objects that follow each other or stand in an array. Bad input throws
 * {@link IllegalArgumentException}, with a message for the user.
 *
 * <p>{@code kcat -J} puts a record's bytes into its strings as they are, so its output need not be
 * UTF-8. Such input is read as one byte to a character, and only kcat's records are accepted in it.
 */
public final class RecordLineParser {
  private static final int MAX_NESTING = 200;

  private final JsonFactory factory =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_NESTING)
                  .maxNameLength(RecordLine.MAX_LINE_BYTES)
                  .maxNumberLength(RecordLine.MAX_LINE_BYTES)
                  .build())
          .build();

  /** Passes each record in the input to the target, in order. */
  public void parse(byte[] input, Consumer<RecordLine> target) {
    Charset charset = ByteBufUtil.isText(Unpooled.wrappedBuffer(input), UTF_8) ? UTF_8 : ISO_8859_1;
    String text = new String(input, charset);
    try (JsonParser json =
        factory.createParser(text.startsWith("\uFEFF") ? text.substring(1) : text)) {
      while (json.nextToken() != null) {
        if (json.currentToken() == JsonToken.START_ARRAY) {
          while (json.nextToken() != JsonToken.END_ARRAY) {
            target.accept(new RecordFields(json, factory, charset).read());
          }
        } else {
          target.accept(new RecordFields(json, factory, charset).read());
        }
      }
    } catch (StreamConstraintsException e) {
      throw new IllegalArgumentException(
          "The JSON is nested more than %d levels deep. Give such a value as a string."
              .formatted(MAX_NESTING),
          e);
    } catch (JsonProcessingException e) {
      throw charset.equals(UTF_8) ? malformed(e) : notUtf8();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static IllegalArgumentException malformed(JsonProcessingException cause) {
    String advice =
        cause instanceof JsonEOFException
            ? " A record in a file has to be whole and on one line, as jq -c prints it."
            : "";
    return new IllegalArgumentException(
        "It is not a JSON object: %s.%s".formatted(JsonCodec.causeOf(cause), advice), cause);
  }

  static IllegalArgumentException notUtf8() {
    return new IllegalArgumentException(
        "The text is not UTF-8. Save it as UTF-8, and give binary data in Base64.");
  }
}
