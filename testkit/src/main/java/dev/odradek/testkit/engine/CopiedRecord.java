package dev.odradek.testkit.engine;

import static dev.odradek.platform.Sanitizer.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.testkit.TopicRecord;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A copy of a stored record. A test that changes its arrays changes nothing in the broker. */
final class CopiedRecord implements TopicRecord {
  private final TopicPartition topicPartition;
  private final long offset;
  private final long timestamp;
  private final byte @Nullable [] key;
  private final byte @Nullable [] value;
  private final List<Map.Entry<String, byte @Nullable []>> headers = new ArrayList<>(0);

  CopiedRecord(TopicPartition topicPartition, RecordReader record) {
    this.topicPartition = topicPartition;
    offset = record.offset();
    timestamp = record.timestamp();
    key = record.key();
    value = record.value();
    record.headers((name, bytes) -> headers.add(new SimpleImmutableEntry<>(name, bytes)));
  }

  @Override
  public int partition() {
    return topicPartition.partition();
  }

  @Override
  public long offset() {
    return offset;
  }

  @Override
  public long timestamp() {
    return timestamp;
  }

  @Override
  public byte @Nullable [] key() {
    return key;
  }

  @Override
  public byte @Nullable [] value() {
    return value;
  }

  @Override
  public @Nullable String keyText() {
    return key == null ? null : new String(key, UTF_8);
  }

  @Override
  public @Nullable String valueText() {
    return value == null ? null : new String(value, UTF_8);
  }

  @Override
  public List<Map.Entry<String, byte @Nullable []>> headers() {
    return Collections.unmodifiableList(headers);
  }

  @Override
  public String toString() {
    return "%s@%d %s=%s".formatted(topicPartition, offset, quote(keyText()), quote(valueText()));
  }
}
