package dev.odradek.server.json;

import static dev.odradek.platform.Sanitizer.quote;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializerBase;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Writes records as JSON, and parses JSON into a tree for {@link JsonBinder}. Jackson is loaded
 * with this class, so a broker that gets no HTTP request and no query never loads it.
 */
public final class JsonCodec {
  private static final ObjectWriter WRITER =
      JsonMapper.builder()
          .defaultPropertyInclusion(JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, null))
          .disable(MapperFeature.AUTO_DETECT_IS_GETTERS) // Only a record's components are fields.
          .addModule(new SimpleModule().addSerializer(Enum.class, new EnumSerializer()))
          .build()
          .writer();

  private static final ObjectReader READER =
      JsonMapper.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build().reader();

  private static final class EnumSerializer extends ToStringSerializerBase {
    EnumSerializer() {
      super(Enum.class);
    }

    @Override
    public String valueToString(Object constant) {
      return JsonField.nameOf(constant);
    }
  }

  private JsonCodec() {}

  /** Returns the value as JSON. A record becomes an object without the components that are null. */
  public static byte[] write(Object value) {
    try {
      return WRITER.writeValueAsBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Parses exactly one JSON object, or throws {@link IllegalArgumentException}. */
  public static ObjectNode parse(byte[] json) {
    try (JsonParser parser = READER.createParser(json)) {
      JsonNode tree = READER.readTree(parser);
      if (tree instanceof ObjectNode object && parser.nextToken() == null) {
        return object;
      }
      throw new IllegalArgumentException("The body has to be one JSON object, and nothing else.");
    } catch (IOException e) {
      throw new IllegalArgumentException("The body is not a JSON object: " + causeOf(e) + ".", e);
    }
  }

  /** Returns, in quotes, what the parser has found wrong. */
  public static String causeOf(IOException failure) {
    String cause =
        failure instanceof JacksonException bad ? bad.getOriginalMessage() : failure.getMessage();
    // Some messages end in a source location, which mentions only the parser's own options.
    return quote(String.valueOf(cause).replaceFirst(" \\([^(]*\\[Source:.*", ""));
  }
}
