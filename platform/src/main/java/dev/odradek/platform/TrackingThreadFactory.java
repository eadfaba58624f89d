package dev.odradek.platform;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;

/**
 * Remembers the threads that it has made. A pool says that it has ended a moment before they have.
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

  /** Waits until all have ended, even if the caller is interrupted. */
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
