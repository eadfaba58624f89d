package dev.odradek.platform;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SanitizerTest {
  @Test
  void lineBreaksAndTerminalCodesCannotEscapeTheQuotes() {
    assertThat(Sanitizer.quote("a\r\nERROR \033[2J你好"))
        .isEqualTo("'a\\u000d\\u000aERROR \\u001b[2J你好'");
  }

  @Test
  void longTextIsShortened() {
    assertThat(Sanitizer.quote("x".repeat(100_000))).isEqualTo("'" + "x".repeat(300) + "...'");
  }
}
