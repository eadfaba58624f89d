package dev.odradek.testkit;

/** A rule that {@link Requests} has put in force. */
public interface RequestRule {
  /**
   * Returns how many requests the rule has matched. It works even after the rule or the cluster has
   * ended.
   */
  long hits();

  /**
   * Ends the rule, if it is still in force. A request that it is already delaying stays delayed.
   */
  void remove();
}
