package dev.odradek.integration.security;

import static dev.odradek.compat.WireStreamsMember.internal;
import static dev.odradek.compat.WireStreamsMember.reading;
import static dev.odradek.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireStreamsMember;
import org.junit.jupiter.api.Test;

class StreamsAclTest extends SecuredTestBase {
  private static final int MISSING_INTERNAL_TOPICS = 3;

  private WireStreamsMember alice() {
    newTopic(1);
    newMember();
    return new WireStreamsMember(
        new WireClassicMember(as("alice"), group),
        reading("0", topic).stateChangelogTopics(internal("changelog")));
  }

  @Test
  void aJoinNeedsReadOnTheGroupAndDescribeOnEveryTopicOfTheTopology() {
    WireStreamsMember alice = alice();

    assertThat(alice.errorOf(alice.joinRequest())).isEqualTo(GROUP_AUTHORIZATION_FAILED);
    grant("alice", "Read Group " + group, "Describe Topic " + topic);
    assertThat(alice.errorOf(alice.joinRequest())).isEqualTo(TOPIC_AUTHORIZATION_FAILED);
    grant("alice", "Describe Topic changelog");
    assertThat(alice.errorOf(alice.joinRequest())).isEqualTo(NONE);
  }

  @Test
  void internalTopicsAreCreatedWithTheMembersRightsEvenIfAutoCreationIsOff() throws Exception {
    config.put("auto.create.topics.enable", "false");
    WireStreamsMember alice = alice();
    grant("alice", "Read Group " + group, "Describe Topic *");

    assertThat(alice.join().statuses().get(MISSING_INTERNAL_TOPICS))
        .contains("changelog (no ACL allows creating it)");
    assertThat(admin().listTopics().names().get()).doesNotContain("changelog");

    grant("alice", "Create Topic changelog");

    assertThat(alice.heartbeat().activeTasks()).containsExactly("0_0");
  }

  @Test
  void describingNeedsDescribeOnTheGroupAndOnEveryTopicOfTheTopology() {
    WireStreamsMember member = alice();
    member.member.wire = connect();
    member.join().member.wire = as("bob");

    assertThat(member.describe().errorCode()).isEqualTo(GROUP_AUTHORIZATION_FAILED);
    grant("bob", "Describe Group " + group, "Describe Topic " + topic);
    assertThat(member.describe().errorCode()).isEqualTo(TOPIC_AUTHORIZATION_FAILED);
    assertThat(member.describe().topology()).isNull();
    grant("bob", "Describe Topic changelog");
    assertThat(member.describe().members()).hasSize(1);
  }
}
