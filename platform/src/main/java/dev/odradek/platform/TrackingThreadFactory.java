package dev.odradek.platform;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;

/**
 * A thread factory that remembers its threads, so that they can be joined. An executor reports that
 * it has terminated a moment before its threads have, and a closed broker must leave none behind.
 */
public final class TrackingThreadFactory implements ThreadFactory {
  private final ThreadFactory delegate;
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

  public TrackingThreadFactory(ThreadFactory delegate) {
    this.delegate = delegate;
  }

  @Override
  public Thread newThread(Runnable task) {
    threads.removeIf(tracked -> tracked.getState() == Thread.State.TERMINATED);
    Thread thread = delegate.newThread(task);
    threads.add(thread);
    return thread;
  }

  /**
   * Waits until every thread has ended. An interrupt does not end the wait, and is restored
   * afterwards.
   */
  public void join() {
    boolean wasInterrupted = false;
    for (Thread tracked : threads) {
      while (tracked.isAlive()) {
        try {
          tracked.join();
        } catch (InterruptedException e) {
          wasInterrupted = true;
        }
      }
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
