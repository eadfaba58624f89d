package dev.odradek.compat.everyclient;

import java.util.List;

/**
 * Drives a Kafka client of any version or language. A record is written as {@code key=value}, or as
 * a key alone if its value is null.
 */
public interface ClientDriver {
  /** Creates a topic with one partition, in whatever way the client can. */
  void create(String address, String topic) throws Exception;

  void produce(String address, String topic, String codec, List<String> records) throws Exception;

  /**
   * Sends {@code a=1}, runs {@code pause} once that is acknowledged, and then sends {@code b=1}. It
   * uses one producer, which is idempotent if the client supports that.
   */
  void produceAround(String address, String topic, Runnable pause) throws Exception;

  /** Joins the group, reads {@code count} records from the committed offset, commits and leaves. */
  List<String> consume(String address, String topic, String group, int count) throws Exception;

  /**
   * Copies {@code count} records to the target topic, with their offsets in the same transaction.
   * It aborts the first attempt and commits the second.
   */
  default void relay(String address, String source, String group, int count, String target)
      throws Exception {
    throw new UnsupportedOperationException("It has no transactions");
  }
}
