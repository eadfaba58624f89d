package dev.odradek.server.json;

import static dev.odradek.platform.Sanitizer.quote;

import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.InvalidFormatException;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.PropertyBindingException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import java.util.List;
import java.util.Map;

/**
 * Turns Jackson's binding errors, which speak of Java classes, into messages that name the JSON
 * field and say what it has to be.
 */
final class BindingErrors {
  private BindingErrors() {}

  /** Returns the exception to throw for an error in binding {@code record}. */
  static RuntimeException translate(JsonMappingException error, Class<?> record) {
    if (error instanceof ValueInstantiationException
        && error.getCause() instanceof RuntimeException rejection) {
      return rejection; // The record's constructor has validated its components.
    }
    if (error instanceof PropertyBindingException unknown) {
      return new IllegalArgumentException(
          unknownField(unknown.getPropertyName(), unknown.getReferringClass()), error);
    }
    var field = new JsonField("", record, false);
    boolean isElement = false;
    for (JsonMappingException.Reference step : error.getPath()) {
      isElement = !field.rawType().isRecord();
      field = isElement ? field.element() : JsonField.of(field.rawType(), step.getFieldName());
    }
    return new IllegalArgumentException(
        error instanceof InvalidNullException && !isElement
            ? "The field " + field.name() + " is missing. Give it a value."
            : "The field " + field.name() + " has to be " + expected(field.rawType(), error) + ".",
        error);
  }

  private static String unknownField(String name, Class<?> record) {
    List<String> names = JsonField.allOf(record).stream().map(JsonField::name).toList();
    return "There is no field %s. %s"
        .formatted(
            quote(name),
            names.isEmpty() ? "Give none." : "Choose from " + String.join(", ", names) + ".");
  }

  private static String expected(Class<?> type, JsonMappingException error) {
    if (type == List.class) {
      return "a list";
    }
    if (type == Map.class || type.isRecord()) {
      return "an object";
    }
    if (type == String.class) {
      return "text. Send JSON as a string";
    }
    if (!(error instanceof InvalidFormatException)) {
      return "a plain value";
    }
    if (type == boolean.class || type.isEnum()) {
      return "one of "
          + (type.isEnum() ? String.join(", ", JsonField.namesOf(type)) : "true, false");
    }
    boolean isLong = type == long.class || type == Long.class;
    return "a whole number of at most " + (isLong ? Long.MAX_VALUE : Integer.MAX_VALUE);
  }
}
