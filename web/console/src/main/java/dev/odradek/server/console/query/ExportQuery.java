package dev.odradek.server.console.query;

import org.jspecify.annotations.Nullable;

/**
 * Asks a partition's leader for its next committed records, as lines of a seed file.
 *
 * @param topicId keeps an export from continuing in a topic that has been created again
 * @param untilOffset where the export ends, or null for the last stable offset
 */
public record ExportQuery(
    String topic, String topicId, int partition, long fromOffset, @Nullable Long untilOffset)
    implements BrokerQuery<ExportQuery.Lines> {
  /** The partition is complete once {@code nextOffset} has reached {@code untilOffset}. */
  public record Lines(String text, long nextOffset, long untilOffset) {}

  @Override
  public Class<Lines> resultType() {
    return Lines.class;
  }
}
