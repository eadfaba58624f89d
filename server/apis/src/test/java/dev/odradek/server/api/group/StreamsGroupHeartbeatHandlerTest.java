package dev.odradek.server.api.group;

import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_VERSION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.Cluster;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse;
import org.junit.jupiter.api.Test;

class StreamsGroupHeartbeatHandlerTest {
  /** The handler has no coordinator here, so it would throw if it tried to store anything. */
  @Test
  void aHeartbeatDoesNotReachTheCoordinatorWhileTheFeatureIsOff() {
    var withoutFeatures = new Cluster("", null, Runnable::run, new ManualClock());
    var handler = new StreamsGroupHeartbeatHandler(withoutFeatures, null, null);

    StreamsGroupHeartbeatResponse response =
        handler.handle(null, new StreamsGroupHeartbeatRequest()).join();

    assertThat(response.errorCode()).isEqualTo(UNSUPPORTED_VERSION);
    assertThat(response.errorMessage()).startsWith("streams.version is 0");
  }
}
