package dev.odradek.assurance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.WireClient;
import dev.odradek.integration.MessageReflection;
import dev.odradek.platform.Threads;
import dev.odradek.protocol.message.IncrementalAlterConfigsRequest;
import dev.odradek.protocol.wire.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.kafka.core.DefaultShareConsumerFactory;
import org.springframework.kafka.listener.AcknowledgingShareConsumerAwareMessageListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ShareKafkaMessageListenerContainer;

/** Two members of one share group, which read the topic of a {@link SequenceWorkload}. */
public final class ShareWorkload implements AutoCloseable {
  private static final int MEMBERS = 2;

  private final ShareAudit audit;
  private final Map<String, Object> config;
  private final Admin admin;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<CompletableFuture<Void>> members = new ArrayList<>();
  private final AtomicInteger rejections = new AtomicInteger();
  private ShareKafkaMessageListenerContainer<String, String> spring;
  private volatile boolean isClosed;

  public ShareWorkload(String addresses, String group) {
    audit = new ShareAudit(group);
    config =
        Map.of(
            "bootstrap.servers",
            addresses,
            "group.id",
            group,
            "request.timeout.ms",
            "5000",
            "key.deserializer",
            StringDeserializer.class,
            "value.deserializer",
            StringDeserializer.class);
    admin = Admin.create(Map.of("bootstrap.servers", addresses, "request.timeout.ms", "5000"));
  }

  /** Sets the group's configs, which it needs before its first fetch, through one broker. */
  public ShareWorkload configureAt(String address) throws IOException {
    var resource =
        new IncrementalAlterConfigsRequest.AlterConfigsResource()
            .resourceType(ConfigResource.Type.GROUP.id())
            .resourceName(audit.group())
            .configs(
                ShareAudit.GROUP_CONFIGS.entrySet().stream()
                    .map(
                        each ->
                            new IncrementalAlterConfigsRequest.AlterableConfig()
                                .name(each.getKey())
                                .value(each.getValue()))
                    .toList());
    try (var wire = WireClient.to(address)) {
      wire.send(new IncrementalAlterConfigsRequest().resources(List.of(resource)));
      assertThat(MessageReflection.errorsIn(wire.receive(Message.class))).isEmpty();
    }
    return this;
  }

  /** Starts stock consumers. One that finds no support for share groups is replaced. */
  public void startStockConsumers() {
    for (int i = 0; i < MEMBERS; i++) {
      members.add(CompletableFuture.runAsync(this::keepConsuming, threads));
    }
  }

  private void keepConsuming() {
    Map<String, Object> explicit = new HashMap<>(config);
    explicit.put("share.acknowledgement.mode", "explicit");
    while (!isClosed) {
      try (var consumer = new KafkaShareConsumer<String, String>(explicit)) {
        consumer.setAcknowledgementCommitCallback(audit.callback());
        consumer.subscribe(List.of(SequenceWorkload.TOPIC));
        while (!isClosed) {
          consumer
              .poll(Duration.ofMillis(100))
              .forEach(record -> consumer.acknowledge(record, audit.onDelivery(record)));
        }
      } catch (UnsupportedVersionException e) {
        rejections.incrementAndGet();
        LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
      }
    }
  }

  void startSpringListener() {
    var properties = new ContainerProperties(SequenceWorkload.TOPIC);
    properties.setGroupId(audit.group());
    properties.setShareAckMode(ContainerProperties.ShareAckMode.MANUAL);
    properties.setAcknowledgementCommitCallback(audit.callback());
    properties.setMessageListener(
        (AcknowledgingShareConsumerAwareMessageListener<String, String>)
            (record, acknowledgment, consumer) -> {
              if (audit.onDelivery(record) == AcknowledgeType.ACCEPT) {
                acknowledgment.acknowledge();
              } else {
                acknowledgment.release();
              }
            });
    spring =
        new ShareKafkaMessageListenerContainer<>(
            new DefaultShareConsumerFactory<String, String>(config), properties);
    spring.setConcurrency(MEMBERS);
    spring.start();
  }

  /** Returns how often a stock consumer has found no support for share groups. */
  public int rejections() {
    assertMembersRun();
    return rejections.get();
  }

  public boolean hasRecords() {
    return audit.hasDeliveries();
  }

  void beforeKill() {
    audit.beforeKill();
  }

  public void assertProgress() {
    audit.assertProgress(this::assertMembersRun);
  }

  /** Checks that the group ends up accepting all of this many records, of all partitions. */
  public void finish(long records) {
    audit.finish(admin, records / SequenceWorkload.PARTITIONS);
    assertMembersRun();
  }

  private void assertMembersRun() {
    members.forEach(member -> member.getNow(null)); // This throws what has ended a member.
  }

  @Override
  public void close() {
    isClosed = true;
    if (spring != null) {
      spring.stop();
    }
    Threads.shutdownAndAwait(threads);
    admin.close(Duration.ZERO);
  }
}
