package dev.odradek.server.console.query;

import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NON_EMPTY_GROUP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.odradek.protocol.message.EnvelopeRequest;
import dev.odradek.protocol.message.EnvelopeResponse;
import dev.odradek.server.console.query.BrokerHealthQuery.BrokerHealth;
import dev.odradek.server.console.query.ConnectionsQuery.ClientConnection;
import dev.odradek.server.console.query.ConnectionsQuery.Connections;
import dev.odradek.server.console.query.DescribeGroupsQuery.GroupDescription;
import dev.odradek.server.console.query.DescribeGroupsQuery.GroupDescriptions;
import dev.odradek.server.console.query.DescribeGroupsQuery.LastRebalance;
import dev.odradek.server.console.query.DescribeGroupsQuery.Member;
import dev.odradek.server.console.query.DescribeGroupsQuery.PartitionCommit;
import dev.odradek.server.console.query.DescribeGroupsQuery.TopicAssignment;
import dev.odradek.server.console.query.FailedRequestsQuery.FailedRequestSummary;
import dev.odradek.server.console.query.FailedRequestsQuery.FailedRequests;
import dev.odradek.server.console.query.ListGroupsQuery.GroupIds;
import dev.odradek.server.console.query.LogOffsetsQuery.ReplicaLog;
import dev.odradek.server.console.query.LogOffsetsQuery.ReplicaLogs;
import dev.odradek.server.console.query.OffsetsForTimeQuery.PartitionOffsets;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Pins each query's wire name and JSON to what released brokers send and expect, because a rolling
 * upgrade mixes releases. Do not change the JSON to make a test pass. Single quotes stand for
 * double ones.
 */
class QueryEnvelopeTest {
  private static final HttpPrincipal ALICE = new HttpPrincipal("alice", "127.0.0.1");
  private static final List<PartitionOffset> OFFSETS = List.of(new PartitionOffset(1, 2));
  private static final RequestSummary REQUEST =
      new RequestSummary(1, "Produce", 2, "s", 3, "E", "x");

  record Case<Q extends BrokerQuery<R>, R extends Record>(
      String wireName, Q query, String queryJson, R result, String resultJson) {
    @SuppressWarnings("unchecked") // The class of a Q is a Class<Q>, as every query is final.
    QueryDispatcher dispatcher() {
      return new QueryDispatcher()
          .register(
              (Class<Q>) query.getClass(),
              (principal, received) -> {
                assertThat(principal).isEqualTo(ALICE);
                assertThat(received).isEqualTo(query);
                return result;
              });
    }

    @Override
    public String toString() {
      return wireName;
    }
  }

  static List<Case<?, ?>> cases() {
    return List.of(
        new Case<>(
            "AskVitals",
            new BrokerHealthQuery(),
            "{}",
            new BrokerHealth(1, 2, 3, 4, 5, List.of("t")),
            "{'connections':1,'recordsIn':2,'bytesIn':3,'bytesOut':4,'sizeBytes':5,'troubles':['t']}"),
        new Case<>(
            "AskLogs",
            new LogOffsetsQuery(List.of("t")),
            "{'topics':['t']}",
            new ReplicaLogs(List.of(new ReplicaLog("t", 1, true, 2, 3, 4, 5))),
            """
            {'logs':[{'topic':'t','partition':1,'isLeader':true,'startOffset':2,
            'highWatermark':3,'endOffset':4,'sizeBytes':5}]}
            """),
        new Case<>(
            "Export",
            new ExportQuery("t", "id", 1, 2, 3L),
            "{'topic':'t','topicId':'id','partition':1,'fromOffset':2,'untilOffset':3}",
            new ExportQuery.Lines("x", 1, 2),
            "{'text':'x','nextOffset':1,'untilOffset':2}"),
        new Case<>(
            "AskOffsetsAt",
            new OffsetsForTimeQuery("t", List.of(1), 2),
            "{'topic':'t','partitions':[1],'timestamp':2}",
            new PartitionOffsets(OFFSETS),
            "{'positions':[{'partition':1,'offset':2}]}"),
        new Case<>(
            "AskRecords",
            new RecordsQuery("t", OFFSETS, 3L, true, "s", 4, 5),
            """
            {'topic':'t','from':[{'partition':1,'offset':2}],'timestamp':3,
            'isLatest':true,'search':'s','limit':4,'maxBytes':5}
            """,
            new RecordSearchResult(
                List.of(
                    new RecordDetail(
                        1,
                        2,
                        3,
                        4,
                        new RecordBytes(5, "k", null, true),
                        new RecordBytes(1, null, "AA==", false),
                        List.of(new RecordDetail.Header("h", new RecordBytes(1, "v", null, false))),
                        true,
                        RecordDetail.TransactionOutcome.UNDECIDED)),
                OFFSETS,
                List.of(6),
                7),
            """
            {'records':[{'partition':1,'offset':2,'timestamp':3,'sizeBytes':4,
            'key':{'sizeBytes':5,'text':'k','isCut':true},
            'value':{'sizeBytes':1,'base64':'AA==','isCut':false},
            'headers':[{'name':'h','value':{'sizeBytes':1,'text':'v','isCut':false}}],
            'isIncomplete':true,'transaction':'undecided'}],
            'next':[{'partition':1,'offset':2}],'unfinished':[6],'scannedRecords':7}
            """),
        new Case<>(
            "AskToAppend",
            new ProduceCommand("t", 1, "AA=="),
            "{'topic':'t','partition':1,'batch':'AA=='}",
            new PartitionOffset(1, 2),
            "{'partition':1,'offset':2}"),
        new Case<>(
            "AskGroupIds",
            new ListGroupsQuery(),
            "{}",
            new GroupIds(List.of("g")),
            "{'ids':['g']}"),
        new Case<>(
            "AskGroups",
            new DescribeGroupsQuery(List.of("g")),
            "{'ids':['g']}",
            new GroupDescriptions(
                List.of(
                    new GroupDescription(
                        "g",
                        "Stable",
                        "classic",
                        "range",
                        List.of(
                            new Member(
                                "m",
                                "i",
                                "c",
                                "h",
                                List.of(new TopicAssignment("t", List.of(1))),
                                null)),
                        List.of(new PartitionCommit("t", 1, 2, 3)),
                        new LastRebalance(4, "why"),
                        null))),
            """
            {'groups':[{'id':'g','state':'Stable','protocol':'classic','assignor':'range',
            'members':[{'id':'m','instanceId':'i','clientId':'c','host':'h',
            'assignment':[{'topic':'t','partitions':[1]}]}],
            'commits':[{'topic':'t','partition':1,'offset':2,'timestamp':3}],
            'lastRebalance':{'wallMs':4,'cause':'why'}}]}
            """),
        new Case<>(
            "AskToCommit",
            new CommitOffsetsCommand("g", "t", OFFSETS),
            "{'group':'g','topic':'t','positions':[{'partition':1,'offset':2}]}",
            new PartitionOffsets(OFFSETS),
            "{'positions':[{'partition':1,'offset':2}]}"),
        new Case<>(
            "AskGroups",
            new DescribeGroupsQuery(List.of("g")),
            "{'ids':['g']}",
            new GroupDescriptions(
                List.of(
                    new GroupDescription(
                        "g",
                        "Empty",
                        "share",
                        "simple",
                        List.of(),
                        List.of(),
                        null,
                        new DescribeGroupsQuery.ShareStarts(
                            List.of(new DescribeGroupsQuery.PartitionStart("t", 1, 2, 3L)),
                            true)))),
            """
            {'groups':[{'id':'g','state':'Empty','protocol':'share','assignor':'simple','members':[],'commits':[],
            'starts':{'partitions':[{'topic':'t','partition':1,'offset':2,'lag':3}],'isPartial':true}}]}
            """),
        new Case<>(
            "AlterShareOffsets",
            new AlterShareOffsetsCommand("g", "t", OFFSETS),
            "{'group':'g','topic':'t','positions':[{'partition':1,'offset':2}]}",
            new PartitionOffsets(OFFSETS),
            "{'positions':[{'partition':1,'offset':2}]}"),
        new Case<>(
            "DeleteGroup",
            new DeleteGroupCommand("g"),
            "{'group':'g'}",
            new DeleteGroupCommand.DeletedGroup("g"),
            "{'group':'g'}"),
        new Case<>(
            "AskClients",
            new ConnectionsQuery(1L, "s", 2),
            "{'id':1,'search':'s','limit':2}",
            new Connections(
                1,
                List.of(
                    new ClientConnection(
                        2, 3, "c", "l", "u", "a", "L", 4, 5, 6, true, "why", List.of(REQUEST)))),
            """
            {'total':1,'clients':[{'broker':2,'id':3,'clientId':'c','library':'l','user':'u',
            'address':'a','listener':'L','since':4,'requests':5,'errors':6,'isOpen':true,
            'closedBecause':'why','recent':[{'timestamp':1,'api':'Produce',
            'version':2,'summary':'s','tookMicros':3,'error':'E','explanation':'x'}]}]}
            """),
        new Case<>(
            "AskRefusals",
            new FailedRequestsQuery(),
            "{}",
            new FailedRequests(List.of(new FailedRequestSummary(1, 2, "c", "a", 3, REQUEST))),
            """
            {'refusals':[{'broker':1,'connection':2,'clientId':'c','address':'a','times':3,
            'request':{'timestamp':1,'api':'Produce','version':2,'summary':'s',
            'tookMicros':3,'error':'E','explanation':'x'}}]}
            """));
  }

  private static byte[] json(String text) {
    return text.replace("\n", "").replace('\'', '"').getBytes(UTF_8);
  }

  private static EnvelopeRequest request(String wireName, String queryJson) {
    return new EnvelopeRequest()
        .requestData(
            json(
                "{'guest':{'user':'alice','address':'127.0.0.1'},'kind':'%s','question':%s}"
                    .formatted(wireName, queryJson)));
  }

  private static void assertSameText(byte[] actual, byte[] expected) {
    assertThat(actual).asString(UTF_8).isEqualTo(new String(expected, UTF_8));
  }

  @Test
  void everyQueryIsPinned() {
    assertThat(cases().stream().<Class<?>>map(each -> each.query.getClass()).distinct())
        .containsExactlyInAnyOrder(BrokerQuery.class.getPermittedSubclasses());
  }

  @ParameterizedTest
  @MethodSource("cases")
  void aReleasedBrokerCanBeQueried(Case<?, ?> each) {
    EnvelopeRequest sent = QueryEnvelope.wrap(ALICE, each.query);
    Record received =
        QueryEnvelope.unwrapResult(
            new EnvelopeResponse().responseData(json(each.resultJson)), each.query);

    assertSameText(sent.requestData(), request(each.wireName, each.queryJson).requestData());
    assertThat(received).isEqualTo(each.result);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void aReleasedBrokersQueryIsServed(Case<?, ?> each) {
    EnvelopeResponse response =
        QueryEnvelope.serve(request(each.wireName, each.queryJson), each.dispatcher());

    assertSameText(response.responseData(), json(each.resultJson));
  }

  @Test
  void fieldsFromALaterReleaseAreIgnored() {
    var dispatcher =
        new QueryDispatcher()
            .register(ListGroupsQuery.class, (principal, query) -> new GroupIds(List.of("g")));
    var later = new EnvelopeResponse().responseData(json("{'ids':['g'],'new':1}"));

    assertSameText(
        QueryEnvelope.serve(request("AskGroupIds", "{'new':[1]}"), dispatcher).responseData(),
        json("{'ids':['g']}"));
    assertThat(QueryEnvelope.unwrapResult(later, new ListGroupsQuery()).ids()).containsExactly("g");
  }

  @Test
  void aQueryFromALaterReleaseIsAnOrdinaryError() {
    EnvelopeResponse response =
        QueryEnvelope.serve(request("Unknown", "{}"), new QueryDispatcher());

    assertThat(response.errorCode()).isEqualTo(INVALID_REQUEST);
    assertThat(response.responseData()).asString(UTF_8).contains("another release");
  }

  @Test
  void aHandlersErrorTravelsAsAnErrorCodeAndPlainText() {
    var dispatcher =
        new QueryDispatcher()
            .register(
                ListGroupsQuery.class,
                (principal, query) -> {
                  throw new HttpApiException(NON_EMPTY_GROUP, "Stop them.");
                });

    EnvelopeResponse response = QueryEnvelope.serve(request("AskGroupIds", "{}"), dispatcher);

    assertThat(response.responseData()).asString(UTF_8).isEqualTo("Stop them.");
    assertThatExceptionOfType(HttpApiException.class)
        .isThrownBy(() -> QueryEnvelope.unwrapResult(response, new ListGroupsQuery()))
        .withMessage("Stop them.")
        .extracting(HttpApiException::error)
        .isEqualTo(NON_EMPTY_GROUP);
  }
}
