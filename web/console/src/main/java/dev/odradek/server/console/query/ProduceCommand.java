package dev.odradek.server.console.query;

/**
 * Has a partition's leader append a record batch with {@code acks=all}.
 *
 * @param batch the batch, in Base64
 */
public record ProduceCommand(String topic, int partition, String batch)
    implements BrokerQuery<PartitionOffset> {
  @Override
  public Class<PartitionOffset> resultType() {
    return PartitionOffset.class;
  }
}
