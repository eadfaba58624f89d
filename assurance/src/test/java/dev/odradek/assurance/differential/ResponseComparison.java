package dev.odradek.assurance.differential;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Finds the fields in which two normalized responses differ. The order of a list is ignored,
 * because clients look items up by name.
 */
final class ResponseComparison {
  /** A list item is identified by the first of these fields that it has. */
  private static final List<String> NAMING_FIELDS =
      List.of(
          "name",
          "topic",
          "topicName",
          "index",
          "partition",
          "partitionIndex",
          "partitionId",
          "lastOffset",
          "offset",
          "groupId",
          "key",
          "resourceName",
          "transactionalId",
          "user",
          "entity",
          "entityType",
          "apiKey",
          "memberId",
          "topicId",
          "subtopologyId",
          "statusCode");

  /**
   * A field that differs, with Apache Kafka's value ({@code theirs}) and Odradek's ({@code ours}).
   */
  record Finding(String path, Object theirs, Object ours, boolean isInErrorResponse) {
    @Override
    public String toString() {
      return path
          + " is "
          + ours
          + " and not "
          + theirs
          + (isInErrorResponse ? " in a refusal" : "");
    }
  }

  private final EpisodeContext context;
  private final List<Finding> findings = new ArrayList<>();

  private boolean isInErrorResponse;

  private ResponseComparison(EpisodeContext context) {
    this.context = context;
  }

  static List<Finding> of(Object theirs, Object ours, EpisodeContext context) {
    var comparison = new ResponseComparison(context);
    comparison.compare("", theirs, ours);
    return comparison.findings;
  }

  private void compare(String path, Object theirs, Object ours) {
    if (theirs instanceof Map<?, ?> their && ours instanceof Map<?, ?> our) {
      // If the error codes differ, the other fields differ as a consequence and are not compared.
      boolean isSameOutcome = Objects.equals(their.get("errorCode"), our.get("errorCode"));
      boolean wasInErrorResponse = isInErrorResponse;
      for (Object field : isSameOutcome ? their.keySet() : Set.of("errorCode")) {
        isInErrorResponse =
            isSameOutcome
                && their.containsKey("errorCode")
                && !their.get("errorCode").equals("NONE");
        compare(path + "." + field, their.get(field), our.get(field));
      }
      isInErrorResponse = wasInErrorResponse;
    } else if (theirs instanceof List<?> their && ours instanceof List<?> our) {
      compareItems(path, byName(their), byName(our));
    } else if (!theirs.equals(ours)) {
      findings.add(new Finding(path, theirs, ours, isInErrorResponse));
    }
  }

  private void compareItems(
      String path, Map<String, List<Object>> theirs, Map<String, List<Object>> ours) {
    Set<String> names = new TreeSet<>(theirs.keySet());
    names.addAll(ours.keySet());
    for (String name : names) {
      List<Object> their = theirs.getOrDefault(name, List.of());
      List<Object> our = ours.getOrDefault(name, List.of());
      for (int i = 0; i < Math.max(their.size(), our.size()); i++) {
        String missing = i == 0 ? "<absent>" : "<not repeated>";
        compare(
            path + "[" + name + "]",
            i < their.size() ? their.get(i) : missing,
            i < our.size() ? our.get(i) : missing);
      }
    }
  }

  private Map<String, List<Object>> byName(List<?> items) {
    return items.stream()
        .<Object>map(item -> item)
        .filter(item -> Stream.of(nameOf(item).split("['>]|<id of ")).noneMatch(context::isForeign))
        .sorted(comparing(item -> isOutcome(item) ? "" : sortKeyOf(item)))
        .collect(groupingBy(ResponseComparison::nameOf));
  }

  /**
   * Returns an item's text with its lists sorted, so that items of one name pair up whatever the
   * order inside them.
   */
  private static String sortKeyOf(Object item) {
    if (item instanceof List<?> items) {
      return items.stream().map(ResponseComparison::sortKeyOf).sorted().toList().toString();
    }
    return item instanceof Map<?, ?> fields
        ? fields.values().stream().map(ResponseComparison::sortKeyOf).toList().toString()
        : String.valueOf(item);
  }

  /**
   * Returns true for a result that has an error code and no name. Those are compared in the order
   * of the request.
   */
  private static boolean isOutcome(Object item) {
    return item instanceof Map<?, ?> fields
        && fields.containsKey("errorCode")
        && nameOf(item).isEmpty();
  }

  private static String nameOf(Object item) {
    if (!(item instanceof Map<?, ?> fields)) {
      return "";
    }
    return NAMING_FIELDS.stream()
        .map(fields::get)
        .filter(name -> name != null && !name.equals(MessageNormalizer.MASK) && !name.equals("''"))
        .limit(1)
        .map(
            name ->
                name instanceof List<?> parts
                    ? parts.stream().map(Object::toString).sorted().collect(joining())
                    : name.toString())
        .collect(joining());
  }

  /**
   * Returns true if a list in the normalized message has a value twice, or two items with the same
   * name.
   */
  static boolean hasRepeats(Object shape) {
    if (shape instanceof List<?> items) {
      List<String> names =
          items.stream()
              .map(item -> nameOf(item).isEmpty() ? item.toString() : nameOf(item))
              .toList();
      return Set.copyOf(names).size() < names.size()
          || items.stream().anyMatch(ResponseComparison::hasRepeats);
    }
    return shape instanceof Map<?, ?> fields
        && fields.values().stream().anyMatch(ResponseComparison::hasRepeats);
  }
}
