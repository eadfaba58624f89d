package dev.odradek.testkit;

/**
 * One broker of an {@link EmbeddedCluster}. A method returns once the others have reacted: after
 * {@link #kill}, its partitions have their new leaders.
 */
public interface EmbeddedBroker {
  /** From 1. */
  int id();

  /** As {@code host:port}. It stays the same through restarts. */
  String address();

  /** False from a kill or a stop until the next restart. A paused broker is running. */
  boolean isRunning();

  /**
   * Ends it as {@code kill -9} would: it hands nothing over and cleans nothing up. What it has
   * written is kept.
   */
  void kill();

  /**
   * Ends it as a power cut would: it also loses the records that it had not synced, which by
   * default are all of the newest segment's.
   */
  void killAndLoseUnsynced();

  /** Ends it as SIGTERM would: it first hands its partitions over. */
  void stop();

  /**
   * Starts it on the same port and data, after a {@link #stop} if it is running. It may take a
   * moment more to be in sync.
   */
  void restart();

  /**
   * Freezes it until {@link #resume}, as a long garbage collection would. Its connections stay
   * open, and no request is answered. It keeps its partitions until the others take it for dead,
   * after {@code zookeeper.session.timeout.ms}: 6 seconds by default, which {@link
   * EmbeddedCluster#advanceClock} can skip. If it is the controller, another takes that on at once.
   */
  void pause();

  /**
   * Keeps it from copying records from leaders, until {@link #resume} or a restart. It does all
   * else. Writes with {@code acks=all} wait for it until it leaves the in-sync replicas, after
   * {@code replica.lag.time.max.ms} of real time.
   */
  void stall();

  /** Ends a {@link #pause} and a {@link #stall}. */
  void resume();

  /** Makes every write fail that needs more room, until {@link #freeDisk}. */
  void fillDisk();

  /** Undoes {@link #fillDisk}. */
  void freeDisk();
}
