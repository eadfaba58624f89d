package dev.odradek.server.desk;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.TOPIC;

import dev.odradek.replica.Partition;
import dev.odradek.replica.read.Isolation;
import dev.odradek.replica.read.OffsetLookup;
import dev.odradek.server.json.SchemaName;
import java.util.List;

/**
 * Where the records from a time on begin, in partitions that a broker leads. Where there are none,
 * that is the end.
 */
public record AskOffsetsAt(String topic, List<Integer> partitions, long timestamp)
    implements Question<AskOffsetsAt.Positions> {
  @SchemaName("Positions")
  public record Positions(List<Position> positions) {}

  @Override
  public Positions answer(Desk desk, Guest guest) {
    desk.require(guest, DESCRIBE, TOPIC, topic);
    return new Positions(
        partitions.stream()
            .map(index -> new Position(index, find(desk.led(topic, index), timestamp)))
            .toList());
  }

  static long find(Partition partition, long timestamp) {
    long end = partition.log().view().highWatermark();
    OffsetLookup found =
        OffsetLookup.find(partition, timestamp, Partition.ANY_EPOCH, Isolation.of(true, (byte) 0));
    PlainWords.throwIfError(found.error(), null);
    return found.offset() < 0 ? end : found.offset();
  }
}
