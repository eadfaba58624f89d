package dev.odradek.server.console.view;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.server.http.HttpApiException;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The page of a list that a client asked for. */
record Paging(int offset, int limit) {
  private static final int DEFAULT_LIMIT = 50;
  private static final int MAX_LIMIT = 1000;
  private static final int MAX_OFFSET = 1_000_000;

  static Paging of(@Nullable Integer offset, @Nullable Integer limit) {
    var paging =
        new Paging(requireNonNullElse(offset, 0), requireNonNullElse(limit, DEFAULT_LIMIT));
    if (paging.offset < 0
        || paging.offset > MAX_OFFSET
        || paging.limit < 1
        || paging.limit > MAX_LIMIT) {
      throw HttpApiException.invalid(
          "The limit has to be from 1 to %d, and the offset from 0 to %d."
              .formatted(MAX_LIMIT, MAX_OFFSET));
    }
    return paging;
  }

  /** Returns a filter for names that contain the search text, ignoring case. */
  static Predicate<String> containing(@Nullable String search) {
    String wanted = requireNonNullElse(search, "").strip().toLowerCase(Locale.ROOT);
    return name -> name.toLowerCase(Locale.ROOT).contains(wanted);
  }

  <T> List<T> slice(List<T> all) {
    return all.stream().skip(offset).limit(limit).toList();
  }
}
