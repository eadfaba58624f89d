package dev.odradek.coordinator.pattern;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The topics that a pattern matches. Matching can be slow, so readers get what was last found. */
public final class TopicPattern {
  /** The matches among a set of topics. */
  private record MatchResult(Set<String> topics, Set<String> matches) {}

  private final String text;
  private final AtomicBoolean isMatching = new AtomicBoolean();
  private volatile @Nullable MatchResult result;

  public TopicPattern(String text) {
    this.text = text;
  }

  /** Null until it has first been matched. */
  public @Nullable Set<String> matches() {
    MatchResult last = result;
    return last == null ? null : last.matches();
  }

  /** Returns whether it has been matched against these topics. If not, a worker is set to it. */
  public boolean refresh(Set<String> topics, Executor workers) {
    MatchResult last = result;
    if (last != null && last.topics().equals(topics)) {
      return true;
    }
    if (isMatching.compareAndSet(false, true)) {
      workers.execute(
          () -> {
            try {
              match(topics);
            } finally {
              isMatching.set(false);
            }
          });
    }
    return false;
  }

  /** Throws {@link IllegalArgumentException} if the pattern is invalid. */
  public TopicPattern match(Set<String> topics) {
    Predicate<String> test = ClientPattern.compile(text);
    MatchResult last = requireNonNullElse(result, new MatchResult(Set.of(), Set.of()));
    result =
        new MatchResult(
            Set.copyOf(topics),
            topics.stream()
                .filter(
                    name ->
                        last.topics().contains(name)
                            ? last.matches().contains(name)
                            : test.test(name))
                .collect(toSet()));
    return this;
  }
}
