package dev.odradek.compat;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.clients.admin.SharePartitionOffsetInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/** The base of the tests of share groups that any Kafka broker should pass. */
public abstract class ShareGroupTestBase extends SharedBrokerTestBase {
  protected static final String EARLIEST = "share.auto.offset.reset=earliest";

  protected final TopicPartition first = new TopicPartition(topic, 0);
  private Admin admin;

  protected final Admin admin() {
    if (admin == null) {
      admin =
          closeLater(
              Admin.create(SecuredMode.clientConfig(Map.of("bootstrap.servers", address()))));
    }
    return admin;
  }

  protected final ResourceConfigs groupConfigs() {
    return new ResourceConfigs(admin(), new ConfigResource(ConfigResource.Type.GROUP, group));
  }

  /** Sets configs of the group, each given as {@code key=value}. */
  protected final void configure(String... pairs) {
    for (String pair : pairs) {
      String[] parts = pair.split("=", 2);
      groupConfigs().set(pair).awaitValue(parts[0], parts[1]);
    }
  }

  /** Returns a member with a connection of its own, which has joined the group. */
  protected final WireShareMember join(WireTopic subscribed) {
    return new WireShareMember(subscribed.over(connect()), group).join();
  }

  protected static TestBatch batchOf(int records) {
    return TestBatch.of(
        IntStream.range(0, records).mapToObj(String::valueOf).toArray(String[]::new));
  }

  /**
   * Returns the group's start offset in the first partition, and its lag there. It is empty if
   * there is no offset.
   */
  protected final List<Long> startAndLag() throws Exception {
    SharePartitionOffsetInfo info =
        admin()
            .listShareGroupOffsets(Map.of(group, new ListShareGroupOffsetsSpec()))
            .partitionsToOffsetInfo(group)
            .get()
            .get(first);
    return info == null ? List.of() : List.of(info.startOffset(), info.lag().orElse(-1L));
  }

  /**
   * Apache Kafka's stored start offset is one acknowledgement behind, so only the lag can be
   * compared.
   */
  protected final void awaitLag(long lag) {
    eventually().untilAsserted(() -> assertThat(startAndLag()).hasSize(2).endsWith(lag));
  }
}
