package dev.odradek.assurance.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests that every known difference is documented, and that the patterns do not also match bugs
 * that resemble them.
 */
class KnownDifferenceTest {
  private static final String PLAIN_EXCHANGE = "Api v1 () {}\n  Kafka:   {}\n  Odradek: {}\n";

  @Test
  void everyListedDifferenceIsInTheDocs() throws IOException {
    String docs =
        Files.readString(ChildProcess.ROOT.resolve("docs/compatibility.md"))
            + Files.readString(ChildProcess.ROOT.resolve("docs/groups.md"))
            + Files.readString(ChildProcess.ROOT.resolve("docs/queues.md"))
            + Files.readString(ChildProcess.ROOT.resolve("docs/transactions.md"));

    assertThat(KnownDifference.ALL)
        .isNotEmpty()
        .allSatisfy(listed -> assertThat(docs).contains(listed.docsPhrase()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ApiVersions v3 () .apiKeys[1] is <absent> and not {apiKey=1}",
        "Metadata v9 () .topics['a'].errorCode is NONE and not UNKNOWN_TOPIC_OR_PARTITION",
        "CreateTopics v7 () .topics['a'].topicId is <no id> and not <id>",
        "Produce v9 () .responses['a'].baseOffset is 0 and not -1 in a refusal",
        "Produce v9 () .responses['a'].errorCode is OUT_OF_ORDER_SEQUENCE_NUMBER and not NONE",
        "Produce v9 () .responses['a'].errorCode is NONE and not UNKNOWN_SERVER_ERROR",
        "Fetch v2 () .responses['a'].records[3] is <absent> and not {offset=3}",
        "Fetch v2 () .responses['a'].records[3].value is 0x61 and not 0x62",
        "Fetch v12 () .responses['a'].records[3].timestampType is CreateTime and not LogAppendTime",
        "ListOffsets v0 () .topics['a'].oldStyleOffsets[] is 4 and not 5",
        "JoinGroup v6 () .memberId is '' and not <some> in a refusal",
        "OffsetFetch v9 () .groups['g'].errorCode is NONE and not UNKNOWN_MEMBER_ID",
        "OffsetDelete v0 () .topics['a'].errorCode is NONE and not GROUP_SUBSCRIBED_TO_TOPIC",
        "DeleteGroups v2 () .results['g'].errorCode is GROUP_ID_NOT_FOUND and not NONE",
        "ConsumerGroupHeartbeat v0 () .errorCode is NONE and not UNRELEASED_INSTANCE_ID",
        "ApiVersions v3 () .apiKeys[78] is <absent> and not {apiKey=78}",
        "ShareFetch v2 () .responses['a'].partitions[0].acquiredRecords[3] is {lastOffset=3} and not <absent>",
        "DescribeShareGroupOffsets v1 () .groups['g'].topics['a'].partitions[0].startOffset is 2 and not 0",
        "StreamsGroupHeartbeat v1 () .status[6] is {statusCode=6} and not <absent>",
        "AlterClientQuotas v1 () .entries[].errorCode is INVALID_REQUEST and not NONE"
      })
  void aDifferenceWithoutItsListedCauseIsAFault(String difference) {
    assertThat(KnownDifference.find(difference, PLAIN_EXCHANGE)).isEmpty();
  }
}
