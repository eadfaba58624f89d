package dev.odradek.testkit.spring;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.TopicPartition;

/**
 * Subscribes a consumer, waits for its assignment, and seeks to the beginning or the end of its
 * partitions.
 */
final class ConsumerPositioner implements ConsumerRebalanceListener {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(10);
  private static final Duration ASSIGNMENT_TIMEOUT = Duration.ofMinutes(1);

  /** A first assignment may be empty, and stays so if other members have all the partitions. */
  private static final Duration WAIT_AFTER_EMPTY_ASSIGNMENT = Duration.ofSeconds(1);

  private final Consumer<?, ?> consumer;
  private final boolean startsAtEnd;
  private boolean isAssigned;

  ConsumerPositioner(Consumer<?, ?> consumer, boolean startsAtEnd) {
    this.consumer = consumer;
    this.startsAtEnd = startsAtEnd;
  }

  void subscribeAndSeek(List<String> topics) {
    consumer.subscribe(topics, this);
    pollUntil(() -> isAssigned, ASSIGNMENT_TIMEOUT);
    if (!isAssigned) {
      throw new IllegalStateException(
          "The consumer was given no partitions of " + topics + " in a minute.");
    }
    pollUntil(() -> !consumer.assignment().isEmpty(), WAIT_AFTER_EMPTY_ASSIGNMENT);
    if (startsAtEnd) {
      consumer.seekToEnd(consumer.assignment());
    } else {
      consumer.seekToBeginning(consumer.assignment());
    }
    // A seek is lazy. Unless it is resolved now, it would skip the records that the test sends
    // next.
    consumer.assignment().forEach(consumer::position);
  }

  private void pollUntil(BooleanSupplier isDone, Duration timeout) {
    for (long polls = timeout.dividedBy(POLL_INTERVAL);
        polls > 0 && !isDone.getAsBoolean();
        polls--) {
      consumer.poll(POLL_INTERVAL);
    }
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    isAssigned = true;
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}
}
