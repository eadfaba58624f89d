package dev.odradek.testkit.spring;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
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

  private final Consumer<?, ?> consumer;
  private final boolean startsAtEnd;
  private boolean isAssigned;

  ConsumerPositioner(Consumer<?, ?> consumer, boolean startsAtEnd) {
    this.consumer = consumer;
    this.startsAtEnd = startsAtEnd;
  }

  void subscribeAndSeek(List<String> topics) {
    consumer.subscribe(topics, this);
    for (long polls = ASSIGNMENT_TIMEOUT.dividedBy(POLL_INTERVAL); !isAssigned; polls--) {
      if (polls == 0) {
        throw new IllegalStateException(
            "The consumer was given no partitions of " + topics + " in a minute.");
      }
      consumer.poll(POLL_INTERVAL);
    }
    if (startsAtEnd) {
      consumer.seekToEnd(consumer.assignment());
    } else {
      consumer.seekToBeginning(consumer.assignment());
    }
    // A seek is lazy. Unless it is resolved now, it would skip the records that the test sends
    // next.
    consumer.assignment().forEach(consumer::position);
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    isAssigned |= !partitions.isEmpty();
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}
}
