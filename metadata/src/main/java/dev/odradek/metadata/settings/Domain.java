package dev.odradek.metadata.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values that a setting can take.
 *
 * @param description finishes the sentence "It must be ..."
 * @param parser gives the value of a stripped text, or null if it has none
 */
public record Domain(Type type, String description, Parser parser) {
  /** Kafka's types, in the order of their ids in DescribeConfigs. */
  public enum Type {
    UNKNOWN,
    BOOLEAN,
    STRING,
    INT,
    SHORT,
    LONG,
    DOUBLE,
    LIST,
    CLASS,
    PASSWORD
  }

  /** May also refuse by throwing {@link NumberFormatException}. */
  public interface Parser {
    @Nullable Object parse(String text);
  }

  public static final Domain TEXT = new Domain(Type.STRING, "text", text -> text);

  /** It is never shown. Any text is one, so no error quotes it either. */
  public static final Domain SECRET = new Domain(Type.PASSWORD, "secret text", text -> text);

  public static final Domain LIST = new Domain(Type.LIST, "a list, with commas", Domain::split);
  public static final Domain REPLICAS =
      new Domain(
          Type.LIST,
          "a list of partition:broker, or *",
          text ->
              text.equals("*") || split(text).stream().allMatch(each -> each.matches("\\d+:\\d+"))
                  ? split(text)
                  : null);
  public static final Domain FLAG =
      new Domain(
          Type.BOOLEAN,
          "true or false",
          text -> spelling(text, List.of("true", "false")) == null ? null : Boolean.valueOf(text));
  public static final Domain RATIO =
      new Domain(
          Type.DOUBLE,
          "a number from 0 to 1",
          text -> {
            double ratio = Double.parseDouble(text);
            return ratio >= 0 && ratio <= 1 ? ratio : null;
          });

  public static Domain int16(int min) {
    return whole(Type.SHORT, min, Short.MAX_VALUE);
  }

  public static Domain int32(int min) {
    return int32(min, Integer.MAX_VALUE);
  }

  public static Domain int32(int min, int max) {
    return whole(Type.INT, min, max);
  }

  public static Domain int64(long min) {
    return whole(Type.LONG, min, Long.MAX_VALUE);
  }

  private static Domain whole(Type type, long min, long max) {
    String range =
        max < Long.MAX_VALUE
            ? " from " + min + " to " + max
            : min > Long.MIN_VALUE ? " of at least " + min : "";
    return new Domain(
        type,
        "a whole number" + range,
        text -> {
          long number = Long.parseLong(text);
          return number >= min && number <= max ? number : null;
        });
  }

  public static Domain oneOf(String... choices) {
    List<String> known = List.of(choices);
    return new Domain(
        Type.STRING, "one of " + String.join(", ", known), text -> spelling(text, known));
  }

  public static Domain someOf(String... choices) {
    List<String> known = List.of(choices);
    return new Domain(
        Type.LIST,
        "any of " + String.join(", ", known),
        text -> {
          List<String> chosen = new ArrayList<>();
          for (String item : split(text)) {
            String choice = spelling(item, known);
            if (choice == null) {
              return null;
            }
            chosen.add(choice);
          }
          return chosen.stream().distinct().toList();
        });
  }

  /** Also takes -1, which stands for a default or for no limit. */
  public Domain orMinusOne() {
    return new Domain(
        type,
        description + ", or -1",
        text -> text.equals("-1") ? Long.valueOf(-1) : parser.parse(text));
  }

  private static @Nullable String spelling(String text, List<String> known) {
    return known.stream().filter(text::equalsIgnoreCase).findAny().orElse(null);
  }

  private static List<String> split(String text) {
    return Stream.of(text.split(",")).map(String::strip).filter(item -> !item.isEmpty()).toList();
  }
}
