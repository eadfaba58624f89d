package dev.odradek.testkit;

import com.sun.management.UnixOperatingSystemMXBean;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.Stream;

/** The threads and temporary directories of clusters that exist in this JVM at one moment. */
record LeakSnapshot(List<String> threads, List<String> directories) {
  static LeakSnapshot take() {
    return new LeakSnapshot(
        Thread.getAllStackTraces().keySet().stream()
            .map(Thread::getName)
            .filter(name -> name.matches("odradek.*|globalEventExecutor.*"))
            .sorted()
            .toList(),
        Stream.of(new File(System.getProperty("java.io.tmpdir")).list())
            .filter(name -> name.startsWith("odradek"))
            .sorted()
            .toList());
  }

  /** Returns the number of open file descriptors, which includes sockets. */
  static long openFiles() {
    return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getOpenFileDescriptorCount();
  }

  /** Returns the heap that is in use after a collection, and the direct memory of Netty. */
  static long memoryBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
        + ((ByteBufAllocatorMetricProvider) ByteBufAllocator.DEFAULT).metric().usedDirectMemory();
  }
}
