package dev.odradek.platform;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;

/**
 * Remembers the threads that it has made. A pool says that it has ended a moment before they have.
 */
public final class Crew implements ThreadFactory {
  private final ThreadFactory maker;
  private final Set<Thread> members = ConcurrentHashMap.newKeySet();

  public Crew(ThreadFactory maker) {
    this.maker = maker;
  }

  @Override
  public Thread newThread(Runnable task) {
    members.removeIf(member -> member.getState() == Thread.State.TERMINATED);
    Thread thread = maker.newThread(task);
    members.add(thread);
    return thread;
  }

  /** Waits until all have ended, even if the caller is interrupted. */
  public void join() {
    boolean wasInterrupted = false;
    for (Thread member : members) {
      while (member.isAlive()) {
        try {
          member.join();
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
