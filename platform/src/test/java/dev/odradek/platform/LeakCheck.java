package dev.odradek.platform;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.ResourceLeakDetectorFactory;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails a test class that leaves a Netty buffer unreleased. JUnit loads it for every module. */
public final class LeakCheck implements AfterAllCallback {
  private static final Queue<String> LEAKS = new ConcurrentLinkedQueue<>();

  static {
    ResourceLeakDetectorFactory.setResourceLeakDetectorFactory(
        new ResourceLeakDetectorFactory() {
          @Override
          @SuppressWarnings("deprecation") // This is the factory's only abstract method.
          public <T> ResourceLeakDetector<T> newResourceLeakDetector(
              Class<T> resource, int samplingInterval, long maxActive) {
            return new Collector<>(resource, samplingInterval);
          }
        });
  }

  private static final class Collector<T> extends ResourceLeakDetector<T> {
    Collector(Class<T> resource, int samplingInterval) {
      super(resource, samplingInterval);
    }

    @Override
    protected void reportTracedLeak(String resourceType, String records) {
      LEAKS.add(resourceType + records);
    }

    @Override
    protected void reportUntracedLeak(String resourceType) {
      LEAKS.add(resourceType);
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    assertThat(collectLeaks()).as("buffers that were never released").isEmpty();
  }

  /** Netty sees a leak once the buffer has been collected and another is allocated. */
  static List<String> collectLeaks() {
    for (int round = 0; round < 2; round++) {
      System.gc();
      ByteBufAllocator.DEFAULT.directBuffer(1).release();
    }
    return Stream.generate(LEAKS::poll).takeWhile(Objects::nonNull).toList();
  }
}
