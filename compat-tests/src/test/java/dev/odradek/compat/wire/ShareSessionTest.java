package dev.odradek.compat.wire;

import static dev.odradek.compat.WireShareMember.ACCEPT;
import static dev.odradek.compat.WireShareMember.RELEASE;
import static dev.odradek.compat.WireShareMember.acquired;
import static dev.odradek.compat.WireShareMember.withAcknowledgement;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.INVALID_SHARE_SESSION_EPOCH;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.SHARE_SESSION_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ShareGroupTestBase;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireShareMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ShareAcknowledgeResponse;
import dev.odradek.protocol.message.ShareFetchResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ShareSessionTest extends ShareGroupTestBase {
  private WireTopic orders;
  private WireShareMember member;

  @BeforeEach
  void joinAndAcquireTwo() {
    configure(EARLIEST);
    orders = newTopic(1);
    orders.produce(batchOf(2));
    member = join(orders);
    assertThat(member.acquire(2)).isEqualTo("0-1#1");
  }

  @Test
  void aWrongEpochIsRejectedAndChangesNothing() {
    assertThat(
            member
                .send(
                    member
                        .acknowledgeRequest(0, 1, ACCEPT)
                        .shareSessionEpoch(member.sessionEpoch + 1))
                .errorCode())
        .isEqualTo(INVALID_SHARE_SESSION_EPOCH);
    assertThat(
            member.send(member.acknowledgeRequest(0, 1, ACCEPT).shareSessionEpoch(0)).errorCode())
        .isEqualTo(INVALID_SHARE_SESSION_EPOCH);
    assertThat(
            member
                .send(member.fetchRequest(1).shareSessionEpoch(member.sessionEpoch + 1))
                .errorCode())
        .isEqualTo(INVALID_SHARE_SESSION_EPOCH);

    assertThat(member.acknowledge(0, 1, ACCEPT)).isEqualTo(NONE);
  }

  @Test
  void theOpeningRequestMayNotAcknowledge() {
    assertThat(
            member
                .send(
                    withAcknowledgement(member.fetchRequest(1).shareSessionEpoch(0), 0, 1, ACCEPT))
                .errorCode())
        .isEqualTo(INVALID_REQUEST);
  }

  @Test
  void aFetchWithAcknowledgementsRaisesTheEpochOnce() {
    orders.append("next");

    var response =
        member.send(withAcknowledgement(member.fetchRequest(5).maxWaitMs(30_000), 0, 1, ACCEPT));

    assertThat(acquired(response)).isEqualTo("2-2#1");
    assertThat(member.acknowledge(2, 2, ACCEPT)).isEqualTo(NONE);
    awaitLag(0);
  }

  @Test
  void theClosingRequestAppliesItsAcknowledgementsAndReleasesTheRest() {
    assertThat(
            member.send(member.acknowledgeRequest(0, 0, ACCEPT).shareSessionEpoch(-1)).errorCode())
        .isEqualTo(NONE);

    assertThat(member.send(member.fetchRequest(1).shareSessionEpoch(1)).errorCode())
        .isEqualTo(SHARE_SESSION_NOT_FOUND);
    assertThat(join(orders).acquire(5)).isEqualTo("1-1#2");
  }

  @Test
  void aSessionEndsWithItsConnectionAndItsRecordsAreReleasedBeforeTheirLocksRunOut()
      throws IOException {
    var other = join(orders);
    member.topic.wire().close();

    assertThat(
            eventually()
                .atMost(Duration.ofSeconds(20))
                .until(() -> other.fetch(5), ranges -> !ranges.isEmpty()))
        .isEqualTo("0-1#2");
    assertThat(connect().send(member.fetchRequest(1)).receive(ShareFetchResponse.class).errorCode())
        .isEqualTo(SHARE_SESSION_NOT_FOUND);
  }

  @Test
  void versionOneIsServedAndVersionZeroIsNot() {
    WireClient wire = member.topic.wire();
    assertThat(wire.versions(ApiKey.SHARE_FETCH)).containsExactly(1, 2);
    assertThat(wire.versions(ApiKey.SHARE_GROUP_HEARTBEAT)).containsExactly(1);

    assertThat(
            wire.send(member.acknowledgeRequest(0, 1, RELEASE), 1)
                .receive(ShareAcknowledgeResponse.class)
                .errorCode())
        .isEqualTo(NONE);
    member.sessionEpoch++;
    wire.send(member.fetchRequest(5).shareAcquireMode((byte) 0).maxWaitMs(30_000), 1);
    assertThat(acquired(member.fetched())).isEqualTo("0-1#2");
  }

  @Test
  void anEntryThatIsRepeatedCountsOnce() {
    var request = member.acknowledgeRequest(0, 1, ACCEPT);

    var response = member.send(request.topics(Collections.nCopies(2, request.topics().get(0))));

    assertThat(response.responses())
        .flatExtracting(each -> each.partitions())
        .extracting(each -> each.errorCode())
        .containsExactly(NONE);
    awaitLag(0);
  }

  @Test
  void anUnknownTopicFailsAloneAndTheSessionGoesOn() {
    var request = member.fetchRequest(1);
    request.topics().get(0).topicId(Uuid.random());

    assertThat(member.send(request).responses())
        .flatExtracting(each -> each.partitions())
        .extracting(each -> each.errorCode())
        .containsExactly(UNKNOWN_TOPIC_ID);
    assertThat(member.acknowledge(0, 1, ACCEPT)).isEqualTo(NONE);
  }
}
