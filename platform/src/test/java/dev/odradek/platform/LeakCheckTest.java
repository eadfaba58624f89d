package dev.odradek.platform;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LeakCheckTest {
  @Test
  void aBufferThatIsNeverReleasedIsReported() {
    ByteBufAllocator.DEFAULT.directBuffer(1).writeByte(1);

    assertThat(Stream.generate(LeakCheck::collectLeaks).limit(50))
        .anyMatch(leaks -> !leaks.isEmpty());
  }
}
