package example;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;

/** Asks the brokers at these addresses about themselves. */
record Brokers(String servers) {
  <T> T ask(Function<Admin, KafkaFuture<T>> question) {
    try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", servers))) {
      return question.apply(admin).toCompletionStage().toCompletableFuture().join();
    }
  }

  List<Integer> ids() {
    return ask(admin -> admin.describeCluster().nodes()).stream().map(Node::id).sorted().toList();
  }

  String config(String name) {
    var first = new ConfigResource(ConfigResource.Type.BROKER, "0");
    return ask(admin -> admin.describeConfigs(List.of(first)).all()).get(first).get(name).value();
  }

  /** Returns the number of replicas of each partition. */
  List<Integer> replicas(String topic) {
    return ask(admin -> admin.describeTopics(List.of(topic)).allTopicNames())
        .get(topic)
        .partitions()
        .stream()
        .map(TopicPartitionInfo::replicas)
        .map(List::size)
        .toList();
  }
}
