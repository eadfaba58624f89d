package dev.odradek.coordinator.pattern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ClientPatternTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
          (\\w|-){1,64}\\.(\\w|-){1,64}\\.(\\w|-){1,64} shop.orders.v-1
          ([0-9a-f]){8}(-([0-9a-f]){4}){3}-([0-9a-f]){12} 123e4567-e89b-12d3-a456-426614174000
          (?i)[[:alpha:](|]{1,249}\\Q.(\\E\\x{1000}? Orders.(
          """)
  void repeatsThatFollowEachOtherAddUp(String pattern, String name) {
    assertThat(ClientPattern.compile(pattern)).accepts(name).rejects(name + "/");
  }

  @Test
  void twoThousandTopicsCanBeListed() {
    String list =
        IntStream.range(0, 2000).mapToObj(i -> i + "-orders").collect(Collectors.joining("|"));

    assertThat(ClientPattern.compile(list))
        .accepts("0-orders", "1999-orders")
        .rejects("2000-orders");
  }

  static Stream<String> deepest() {
    return Stream.of(
        "a?".repeat(2000),
        "(a?){600}",
        "(|){660}a",
        "(){990}a",
        "(".repeat(1000) + "a" + ")".repeat(1000),
        "(".repeat(660) + "a" + ")*".repeat(660),
        "(a{0,990}){0,2}");
  }

  @ParameterizedTest
  @MethodSource("deepest")
  void aPatternWithinTheLimitsDoesNotOverflowTheStack(String pattern) {
    assertThat(ClientPattern.compile(pattern)).accepts("a").rejects("b");
  }

  static Stream<String> tooLarge() {
    return Stream.of(
        "a".repeat(100_001),
        "[" + "a".repeat(100_000) + "]",
        "a?".repeat(2001),
        "(".repeat(1001),
        "((a?){100}){50}",
        "((a{1000}){1000}){1000}",
        "a{1000}(?i){1000}",
        "a{1000}\\Q\\E{1000}",
        "(a{1000}[)]){1000}",
        "(a{1000}\\)){1000}");
  }

  @ParameterizedTest
  @MethodSource("tooLarge")
  void aPatternPastALimitIsRejectedWithTheLimits(String pattern) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ClientPattern.compile(pattern))
        .withMessageContaining("100000 characters and 2000 branches");
  }
}
