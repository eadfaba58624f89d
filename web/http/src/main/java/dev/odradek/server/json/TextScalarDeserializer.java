package dev.odradek.server.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.Module;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.StdScalarDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads a number, a boolean or an enum from its text, whether or not JSON quotes it, because the
 * fields of a URL are all text. Jackson's own coercions accept too much: they would take "" or
 * "null" for a missing number, 1.5 for 1, and 0 for false or for an enum's first constant.
 */
final class TextScalarDeserializer<T> extends StdScalarDeserializer<T> {
  /** Throws {@link IllegalArgumentException} for text that is not a value. */
  private final Function<String, T> parser;

  private TextScalarDeserializer(Class<?> type, Function<String, T> parser) {
    super(type);
    this.parser = parser;
  }

  static Module module() {
    return new SimpleModule()
        .addDeserializer(int.class, new TextScalarDeserializer<>(int.class, Integer::valueOf))
        .addDeserializer(
            Integer.class, new TextScalarDeserializer<>(Integer.class, Integer::valueOf))
        .addDeserializer(long.class, new TextScalarDeserializer<>(long.class, Long::valueOf))
        .addDeserializer(Long.class, new TextScalarDeserializer<>(Long.class, Long::valueOf))
        .addDeserializer(
            boolean.class,
            new TextScalarDeserializer<>(boolean.class, TextScalarDeserializer::parseBoolean))
        .setDeserializerModifier(
            new BeanDeserializerModifier() {
              @Override
              public JsonDeserializer<?> modifyEnumDeserializer(
                  DeserializationConfig config,
                  JavaType type,
                  BeanDescription bean,
                  JsonDeserializer<?> standard) {
                return new TextScalarDeserializer<>(
                    type.getRawClass(), text -> parseEnum(type.getRawClass(), text));
              }
            });
  }

  private static boolean parseBoolean(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw new IllegalArgumentException(text);
    };
  }

  private static Object parseEnum(Class<?> type, String text) {
    int index = JsonField.namesOf(type).indexOf(text.toLowerCase(Locale.ROOT).replace('_', '-'));
    if (index < 0) {
      throw new IllegalArgumentException(text);
    }
    return type.getEnumConstants()[index];
  }

  @Override
  public T deserialize(JsonParser json, DeserializationContext context) throws IOException {
    if (!json.currentToken().isScalarValue()) {
      return context.reportInputMismatch(this, "not a scalar");
    }
    try {
      return parser.apply(json.getText().strip());
    } catch (IllegalArgumentException e) {
      throw context.weirdStringException(json.getText(), handledType(), e.getMessage());
    }
  }

  /** Returns the value of a missing field. Of these types, only a boolean has one. */
  @Override
  public @Nullable Object getEmptyValue(DeserializationContext context) {
    return handledType() == boolean.class ? false : null;
  }
}
