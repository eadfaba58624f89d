package dev.odradek.compat.wire;

import static dev.odradek.compat.WireStreamsMember.internal;
import static dev.odradek.compat.WireStreamsMember.reading;

import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.SharedBrokerTestBase;
import dev.odradek.compat.WireStreamsMember;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest.Subtopology;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.ConfigResource;

/** The base of the tests that drive a streams group with raw requests. */
abstract class StreamsProtocolTestBase extends SharedBrokerTestBase {
  static final int STALE_TOPOLOGY = 0;
  static final int MISSING_SOURCE_TOPICS = 1;
  static final int INCORRECTLY_PARTITIONED = 2;
  static final int MISSING_INTERNAL_TOPICS = 3;
  static final int SHUTDOWN = 4;
  static final int ASSIGNMENT_DELAYED = 5;
  static final int MISSING_CLIENT_TAGS = 6;

  final String changelog = topic + "-changelog";

  WireStreamsMember newStreamsMember(Subtopology... subtopologies) {
    return new WireStreamsMember(newMember(), subtopologies);
  }

  /** Returns a member whose one subtopology reads the test's topic, and has a store. */
  WireStreamsMember newStatefulMember() {
    return newStreamsMember(reading("0", topic).stateChangelogTopics(internal(changelog)));
  }

  WireStreamsMember soleOwner(int tasks) {
    return newStatefulMember().join().awaitActive(tasks).acknowledge();
  }

  Admin newAdmin() {
    return closeLater(
        Admin.create(SecuredMode.clientConfig(Map.of("bootstrap.servers", address()))));
  }

  ResourceConfigs groupConfigs() {
    return new ResourceConfigs(newAdmin(), new ConfigResource(ConfigResource.Type.GROUP, group));
  }

  void configure(String name, String value) {
    groupConfigs().set(name + "=" + value).awaitValue(name, value);
  }
}
