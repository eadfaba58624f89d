package dev.odradek.compat.everyclient;

import java.util.List;

/** A Kafka client of any age or language. A record is {@code key=value}, or a key alone if null. */
public interface ClientDriver {
  /** Makes a topic of one partition, in whatever way the client has. */
  void create(String address, String topic) throws Exception;

  void produce(String address, String topic, String codec, List<String> records) throws Exception;

  /**
   * Sends {@code a=1}, runs the pause once that is acknowledged, and sends {@code b=1}. It uses one
   * producer, which is idempotent if the client has such a thing.
   */
  void produceAround(String address, String topic, Runnable pause) throws Exception;

  /** Joins the group, reads that many records from where it stands, commits and leaves. */
  List<String> consume(String address, String topic, String group, int count) throws Exception;

  /**
   * Copies that many records to the target, with their offsets in the transaction: first in one
   * that it aborts, then for good.
   */
  default void relay(String address, String source, String group, int count, String target)
      throws Exception {
    throw new UnsupportedOperationException("It has no transactions");
  }
}
