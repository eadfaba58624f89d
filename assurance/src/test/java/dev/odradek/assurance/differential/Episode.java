package dev.odradek.assurance.differential;

import static dev.odradek.protocol.message.ApiKey.ALTER_CLIENT_QUOTAS;
import static dev.odradek.protocol.message.ApiKey.ALTER_CONFIGS;
import static dev.odradek.protocol.message.ApiKey.ALTER_PARTITION_REASSIGNMENTS;
import static dev.odradek.protocol.message.ApiKey.ALTER_USER_SCRAM_CREDENTIALS;
import static dev.odradek.protocol.message.ApiKey.CREATE_ACLS;
import static dev.odradek.protocol.message.ApiKey.CREATE_PARTITIONS;
import static dev.odradek.protocol.message.ApiKey.CREATE_TOPICS;
import static dev.odradek.protocol.message.ApiKey.DELETE_ACLS;
import static dev.odradek.protocol.message.ApiKey.DELETE_TOPICS;
import static dev.odradek.protocol.message.ApiKey.END_TXN;
import static dev.odradek.protocol.message.ApiKey.INCREMENTAL_ALTER_CONFIGS;
import static dev.odradek.protocol.message.ApiKey.INIT_PRODUCER_ID;
import static dev.odradek.protocol.message.ApiKey.JOIN_GROUP;
import static dev.odradek.protocol.message.ApiKey.METADATA;
import static dev.odradek.protocol.message.ApiKey.SYNC_GROUP;

import dev.odradek.compat.WireClient;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.InitProducerIdResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.protocol.wire.WireReader;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;

/** One sequence of requests on new topics and groups, sent to both brokers in lockstep. */
final class Episode {
  private static final int REQUESTS = 100;

  /**
   * If neither broker responds to a JoinGroup or SyncGroup in this time, the request is taken to be
   * waiting for another member.
   */
  private static final Duration PARK_AFTER = Duration.ofMillis(40);

  private static final Set<ApiKey> CHANGING_METADATA =
      Set.of(
          METADATA,
          CREATE_TOPICS,
          DELETE_TOPICS,
          CREATE_PARTITIONS,
          ALTER_PARTITION_REASSIGNMENTS,
          ALTER_CONFIGS,
          INCREMENTAL_ALTER_CONFIGS,
          CREATE_ACLS,
          DELETE_ACLS,
          ALTER_CLIENT_QUOTAS,
          ALTER_USER_SCRAM_CREDENTIALS);

  private static final Set<ApiKey> CHANGING_GROUPS =
      Set.of(JOIN_GROUP, ApiKey.LEAVE_GROUP, ApiKey.OFFSET_COMMIT);

  /** One broker, with the generator of its requests. */
  private record Participant(
      BrokerUnderTest side, EpisodeContext context, RequestGenerator requests) {
    Participant(BrokerUnderTest side, EpisodeContext context, ApiMix mix) {
      this(side, context, new RequestGenerator(context, mix));
    }
  }

  private record SentRequest(
      GeneratedRequest step, String mutation, BrokerUnderTest.PendingRequest call) {}

  private record RequestPair(ApiKey key, int version, SentRequest theirs, SentRequest ours) {
    boolean hasResponse() {
      return theirs.call.hasResponse() || ours.call.hasResponse();
    }
  }

  private final VersionScope scope;
  private final DifferenceReport report;
  private final ApiMix mix;
  private final Random random;
  private final Participant theirs;
  private final Participant ours;
  private final List<RequestPair> parked = new ArrayList<>();
  private final StringBuilder transcript = new StringBuilder();
  private final int number;
  private boolean haveDiverged;

  Episode(
      BrokerUnderTest kafka,
      BrokerUnderTest odradek,
      VersionScope scope,
      DifferenceReport report,
      long seed,
      int number) {
    this.scope = scope;
    this.report = report;
    this.number = number;
    mix = ApiMix.ofEpisode(number);
    random = new EpisodeContext(~seed, number).random;
    theirs = new Participant(kafka, new EpisodeContext(seed, number), mix);
    ours = new Participant(odradek, new EpisodeContext(seed, number), mix);
  }

  /** Runs the episode. It ends early once the two brokers' states may have diverged. */
  void run() throws IOException, InterruptedException {
    exchange(CREATE_TOPICS, 7, false, RequestGenerator::createFirstTopics);
    if (mix.apis.contains(ApiKey.DESCRIBE_SHARE_GROUP_OFFSETS)
        && scope.isCompared(ApiKey.SHARE_FETCH, 2)) {
      exchange(ApiKey.ALTER_SHARE_GROUP_OFFSETS, 0, false, RequestGenerator::startShareGroup);
      if (mix == ApiMix.SHARE_SESSIONS) {
        exchange(ApiKey.SHARE_FETCH, 2, false, RequestGenerator::loadSharePartitions);
      }
    }
    for (int sent = 0; sent < REQUESTS && !haveDiverged; sent++) {
      ApiKey key =
          mix == ApiMix.TRANSACTIONS && sent < 2
              ? INIT_PRODUCER_ID
              : mix.apis.get(random.nextInt(mix.apis.size()));
      List<Integer> versions = scope.versionsOf(key);
      if (!versions.isEmpty()) {
        int version = versions.get(random.nextInt(versions.size()));
        exchange(
            key,
            version,
            scope.isCompared(key, version) && random.nextInt(4) == 0,
            requests -> requests.next(key, version));
      }
    }
    for (RequestPair pair : parked) {
      pair.theirs.call.abandon();
      pair.ours.call.abandon();
    }
    theirs.side.clear();
    ours.side.clear();
  }

  private void exchange(
      ApiKey key,
      int version,
      boolean isMutated,
      Function<RequestGenerator, GeneratedRequest> maker)
      throws IOException, InterruptedException {
    var pair =
        new RequestPair(
            key,
            version,
            send(theirs, version, isMutated, maker),
            send(ours, version, isMutated, maker));
    if ((key == JOIN_GROUP || key == SYNC_GROUP) && !hasResponseSoon(pair)) {
      transcript.append("%swaits: %s%n".formatted(headingOf(pair), requestOf(pair)));
      haveDiverged |= causesDivergence(headingOf(pair));
      parked.add(pair);
    } else {
      compareResponses(pair);
    }
    // Any member's request can complete a rebalance, and with it the parked requests.
    for (RequestPair waiting : List.copyOf(parked)) {
      if (!haveDiverged && waiting.hasResponse()) {

        compareResponses(waiting);
      }
    }
    for (Participant participant : List.of(theirs, ours)) {
      if (CHANGING_METADATA.contains(key)) {
        participant.side.awaitMetadata();
      } else if (key == END_TXN || key == INIT_PRODUCER_ID) {
        participant.side.awaitMarkers();
      } else if (CHANGING_GROUPS.contains(key)) {
        participant.side.awaitGroups();
      }
    }
  }

  private static SentRequest send(
      Participant participant,
      int version,
      boolean isMutated,
      Function<RequestGenerator, GeneratedRequest> maker) {
    GeneratedRequest step = maker.apply(participant.requests);
    String mutation =
        isMutated ? new RequestMutator(participant.context).mutate(step.request(), version) : "";
    return new SentRequest(
        step, mutation + step.remark(), participant.side.send(step.request(), version));
  }

  private boolean hasResponseSoon(RequestPair pair) throws InterruptedException {
    for (long endNs = System.nanoTime() + PARK_AFTER.toNanos();
        !pair.hasResponse() && System.nanoTime() < endNs; ) {
      Thread.sleep(1);
    }
    // Odradek may hold an empty group's first join briefly, so a slow Kafka must not park it.
    if (!pair.hasResponse()) {
      theirs.side.awaitGroups();
    }
    return pair.hasResponse();
  }

  private void compareResponses(RequestPair pair) throws IOException {
    Object our = receive(ours, pair.ours, pair.version);
    // Apache Kafka never responds to a JoinGroup or SyncGroup that the same member has sent again.
    if (parked.remove(pair) && our.toString().contains("REBALANCE_IN_PROGRESS")) {
      pair.theirs.call.setTimeout(PARK_AFTER);
    }
    Object their = receive(theirs, pair.theirs, pair.version);
    String heading = headingOf(pair);
    transcript.append(
        "%s%s%n  Kafka:   %s%n  Odradek: %s%n".formatted(heading, requestOf(pair), their, our));
    boolean isCompared = scope.isCompared(pair.key, pair.version);
    if (isCompared) {
      report.count(pair.key, pair.version);
    }
    haveDiverged |= causesDivergence(heading);
    for (ResponseComparison.Finding finding : ResponseComparison.of(their, our, theirs.context)) {
      String difference = heading + finding;
      boolean matters = isCompared || finding.path().matches("|.*[eE]rrorCode|.*baseOffset");
      boolean isHarmless =
          KnownDifference.find(difference, transcript)
              .filter(KnownDifference::isHarmless)
              .isPresent();
      haveDiverged |= matters && !isHarmless && !isReadOnly(pair.key);
      if (isCompared) {
        report.note(difference, number, transcript);
      }
      if (causesDivergence(difference)) {
        break; // The other differences in this response follow from this one.
      }
    }
  }

  private boolean causesDivergence(String difference) {
    return KnownDifference.find(difference, transcript)
        .filter(listed -> !listed.isHarmless())
        .isPresent();
  }

  private Object requestOf(RequestPair pair) {
    byte[] sent = WireClient.body(pair.theirs.step.request(), pair.version);
    return new MessageNormalizer(theirs.context)
        .of(pair.key.readRequest(new WireReader(Unpooled.wrappedBuffer(sent)), pair.version));
  }

  private String headingOf(RequestPair pair) {
    return "%s v%d (%s%s) "
        .formatted(
            pair.key.title(),
            pair.version,
            pair.theirs.mutation,
            ResponseComparison.hasRepeats(requestOf(pair)) ? " repeats" : "");
  }

  private static boolean isReadOnly(ApiKey key) {
    return key.title().matches(".*Describe.*|List.*|OffsetF.*|FindCoordinator|ApiVersions|Sasl.*");
  }

  private static Object receive(Participant participant, SentRequest sent, int version)
      throws IOException {
    Object outcome = sent.call.awaitOutcome();
    // Apache Kafka makes a new producer retry while it aborts the previous producer's transaction.
    if (outcome instanceof InitProducerIdResponse init
        && init.errorCode() == ErrorCode.CONCURRENT_TRANSACTIONS) {
      participant.side.awaitMarkers();
      outcome = participant.side.send(sent.step.request(), version).awaitOutcome();
    }
    if (outcome instanceof Message response) {
      sent.step.onResponse().accept(response);
      return new MessageNormalizer(participant.context).of(response);
    }
    return outcome;
  }
}
