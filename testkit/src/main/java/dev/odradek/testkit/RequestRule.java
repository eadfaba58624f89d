package dev.odradek.testkit;

/** What {@link Requests} has put in force. */
public interface RequestRule {
  /** How many requests it has met. It can still be asked once the rule or the cluster has ended. */
  long hits();

  /** Ends it, if it has not ended. A request that it is delaying stays delayed. */
  void remove();
}
