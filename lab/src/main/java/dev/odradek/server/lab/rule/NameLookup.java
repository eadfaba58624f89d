package dev.odradek.server.lab.rule;

import static dev.odradek.platform.Sanitizer.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.odradek.metadata.config.NameSuggester;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds an API or an error by its name, ignoring case and underscores. */
final class NameLookup {
  private NameLookup() {}

  static <T> T find(
      String kind, String requestedName, Stream<T> known, Function<T, String> nameOf) {
    Map<String, T> byName = known.collect(toMap(nameOf, each -> each));
    return byName.entrySet().stream()
        .filter(each -> normalized(each.getKey()).equalsIgnoreCase(normalized(requestedName)))
        .map(Map.Entry::getValue)
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "There is no %s %s here. The nearest is %s."
                        .formatted(
                            kind, quote(requestedName), nearest(requestedName, byName.keySet()))));
  }

  private static String nearest(String requestedName, Set<String> names) {
    Map<String, String> byLowerCase =
        names.stream().collect(toMap(name -> name.toLowerCase(Locale.ROOT), name -> name));
    return requireNonNull(
        byLowerCase.get(NameSuggester.nearest(requestedName, byLowerCase.keySet())));
  }

  private static String normalized(String name) {
    return name.strip().replace("_", "");
  }
}
