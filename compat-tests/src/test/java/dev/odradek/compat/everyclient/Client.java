package dev.odradek.compat.everyclient;

import java.util.List;

/** A Kafka client of any age or language. A record is {@code key=value}, or a key alone if null. */
public interface Client {
  /** Makes a topic of one partition, in whatever way the client has. */
  void create(String address, String topic) throws Exception;

  void produce(String address, String topic, String codec, List<String> records) throws Exception;

  /** Joins the group, reads that many records from where it stands, commits and leaves. */
  List<String> consume(String address, String topic, String group, int count) throws Exception;
}
