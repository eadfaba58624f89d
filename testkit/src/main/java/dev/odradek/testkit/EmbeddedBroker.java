package dev.odradek.testkit;

/**
 * One broker of an {@link EmbeddedCluster}. A method returns once the other brokers have reacted:
 * after {@link #kill}, this broker's partitions have their new leaders.
 */
public interface EmbeddedBroker {
  /** Returns the broker's id. Ids start at 1, unless the cluster has a {@code broker.id}. */
  int id();

  /** Returns the broker's address as {@code host:port}. It stays the same through restarts. */
  String address();

  /**
   * Returns false from a kill or a stop until the next restart. A paused broker counts as running.
   */
  boolean isRunning();

  /**
   * Ends the broker as {@code kill -9} would, with no controlled shutdown and no cleanup. What it
   * has written is kept.
   */
  void kill();

  /**
   * Ends the broker as a power failure would. It also loses the records that it had not flushed,
   * which by default are all those of the active segment.
   */
  void killAndLoseUnsynced();

  /**
   * Ends the broker as SIGTERM would, with a controlled shutdown that first moves its leaderships
   * to other brokers.
   */
  void stop();

  /**
   * Starts the broker on the same port and data, after a {@link #stop} if it is running. Its
   * replicas may need a moment more to rejoin the ISR.
   */
  void restart();

  /**
   * Freezes the broker until {@link #resume}, as a long garbage collection would. Its connections
   * stay open, and no request gets a response. It keeps its leaderships until its session expires
   * after {@code zookeeper.session.timeout.ms}: 6 seconds by default, which {@link
   * EmbeddedCluster#advanceClock} can skip. If it is the controller, another broker takes over that
   * role at once.
   */
  void pause();

  /**
   * Stops the broker's replicas from fetching from their leaders, until {@link #resume} or a
   * restart. Everything else keeps working. Writes with {@code acks=all} wait for the broker until
   * it leaves the ISR, after {@code replica.lag.time.max.ms} of real time.
   */
  void stall();

  /** Ends a {@link #pause} and a {@link #stall}. */
  void resume();

  /** Makes every write that needs more disk space fail, until {@link #freeDisk}. */
  void fillDisk();

  /** Undoes {@link #fillDisk}. */
  void freeDisk();
}
