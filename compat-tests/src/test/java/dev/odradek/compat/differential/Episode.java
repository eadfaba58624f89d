package dev.odradek.compat.differential;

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

import dev.odradek.compat.Wire;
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

/** One sequence of requests on new topics and groups, sent to both brokers in step. */
final class Episode {
  private static final int REQUESTS = 100;

  /** A join or sync that neither has answered by then is taken to wait for another member. */
  private static final Duration PARKING = Duration.ofMillis(40);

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

  /** What one broker is asked, and by whom. */
  private record Part(Side side, Cast cast, Requests requests) {
    Part(Side side, Cast cast, Theme theme) {
      this(side, cast, new Requests(cast, theme));
    }
  }

  private record Asked(Step step, String bend, Side.Call call) {}

  private record Pair(ApiKey key, int version, Asked theirs, Asked ours) {
    boolean isAnswered() {
      return theirs.call.isAnswered() || ours.call.isAnswered();
    }
  }

  private final Scope scope;
  private final Tally tally;
  private final Theme theme;
  private final Random dice;
  private final Part theirs;
  private final Part ours;
  private final List<Pair> parked = new ArrayList<>();
  private final StringBuilder transcript = new StringBuilder();
  private final int number;
  private boolean haveParted;

  Episode(Side kafka, Side odradek, Scope scope, Tally tally, long seed, int number) {
    this.scope = scope;
    this.tally = tally;
    this.number = number;
    theme = List.of(Theme.values()).get(number % Theme.values().length);
    dice = new Cast(~seed, number).dice;
    theirs = new Part(kafka, new Cast(seed, number), theme);
    ours = new Part(odradek, new Cast(seed, number), theme);
  }

  /** It ends early once the brokers may no longer hold the same. */
  void play() throws IOException, InterruptedException {
    exchange(CREATE_TOPICS, 7, false, Requests::opening);
    for (int sent = 0; sent < REQUESTS && !haveParted; sent++) {
      ApiKey key =
          theme == Theme.TRANSACTIONS && sent < 2
              ? INIT_PRODUCER_ID
              : theme.apis.get(dice.nextInt(theme.apis.size()));
      List<Integer> versions = scope.versionsOf(key);
      if (!versions.isEmpty()) {
        int version = versions.get(dice.nextInt(versions.size()));
        exchange(
            key,
            version,
            scope.isJudged(key, version) && dice.nextInt(4) == 0,
            requests -> requests.next(key, version));
      }
    }
    for (Pair pair : parked) {
      pair.theirs.call.abandon();
      pair.ours.call.abandon();
    }
    theirs.side.clear();
    ours.side.clear();
  }

  private void exchange(ApiKey key, int version, boolean isBent, Function<Requests, Step> maker)
      throws IOException, InterruptedException {
    var pair =
        new Pair(
            key, version, ask(theirs, version, isBent, maker), ask(ours, version, isBent, maker));
    if ((key == JOIN_GROUP || key == SYNC_GROUP) && !isAnsweredSoon(pair)) {
      transcript.append("%swaits: %s%n".formatted(headingOf(pair), requestOf(pair)));
      haveParted |= parts(headingOf(pair));
      parked.add(pair);
    } else {
      judge(pair);
    }
    // A rebalance can end at any of its members' requests.
    for (Pair waiting : List.copyOf(parked)) {
      if (!haveParted && waiting.isAnswered()) {

        judge(waiting);
      }
    }
    for (Part part : List.of(theirs, ours)) {
      if (CHANGING_METADATA.contains(key)) {
        part.side.awaitMetadata();
      } else if (key == END_TXN || key == INIT_PRODUCER_ID) {
        part.side.awaitMarkers();
      }
    }
  }

  private static Asked ask(Part part, int version, boolean isBent, Function<Requests, Step> maker) {
    Step step = maker.apply(part.requests);
    String bend = isBent ? new Bender(part.cast).bend(step.request(), version) : "";
    return new Asked(step, bend + step.remark(), part.side.send(step.request(), version));
  }

  private static boolean isAnsweredSoon(Pair pair) throws InterruptedException {
    for (long endNs = System.nanoTime() + PARKING.toNanos();
        !pair.isAnswered() && System.nanoTime() < endNs; ) {
      Thread.sleep(1);
    }
    return pair.isAnswered();
  }

  private void judge(Pair pair) throws IOException {
    Object our = hear(ours, pair.ours, pair.version);
    // Kafka never answers a join or sync that the same member has sent again.
    if (parked.remove(pair) && our.toString().contains("REBALANCE_IN_PROGRESS")) {
      pair.theirs.call.hurry(PARKING);
    }
    Object their = hear(theirs, pair.theirs, pair.version);
    String heading = headingOf(pair);
    transcript.append(
        "%s%s%n  Kafka:   %s%n  Odradek: %s%n".formatted(heading, requestOf(pair), their, our));
    boolean isJudged = scope.isJudged(pair.key, pair.version);
    if (isJudged) {
      tally.count(pair.key, pair.version);
    }
    haveParted |= parts(heading);
    for (Comparison.Finding finding : Comparison.of(their, our, theirs.cast)) {
      String difference = heading + finding;
      boolean matters = isJudged || finding.path().matches("|.*[eE]rrorCode|.*baseOffset");
      boolean isHarmless =
          Listed.find(difference, transcript).filter(Listed::isHarmless).isPresent();
      haveParted |= matters && !isHarmless && !isReadOnly(pair.key);
      if (isJudged) {
        tally.note(difference, number, transcript);
      }
      if (parts(difference)) {
        break; // The rest of the reply follows from it.
      }
    }
  }

  private boolean parts(String difference) {
    return Listed.find(difference, transcript).filter(listed -> !listed.isHarmless()).isPresent();
  }

  private Object requestOf(Pair pair) {
    byte[] sent = Wire.body(pair.theirs.step.request(), pair.version);
    return new Shape(theirs.cast)
        .of(pair.key.readRequest(new WireReader(Unpooled.wrappedBuffer(sent)), pair.version));
  }

  private String headingOf(Pair pair) {
    return "%s v%d (%s%s) "
        .formatted(
            pair.key.title(),
            pair.version,
            pair.theirs.bend,
            Comparison.hasRepeats(requestOf(pair)) ? " repeats" : "");
  }

  private static boolean isReadOnly(ApiKey key) {
    return key.title().matches(".*Describe.*|List.*|OffsetF.*|FindCoordinator|ApiVersions|Sasl.*");
  }

  private static Object hear(Part part, Asked asked, int version) throws IOException {
    Object reply = asked.call.reply();
    // Kafka has a new producer ask again while it aborts the old one's transaction.
    if (reply instanceof InitProducerIdResponse init
        && init.errorCode() == ErrorCode.CONCURRENT_TRANSACTIONS) {
      part.side.awaitMarkers();
      reply = part.side.send(asked.step.request(), version).reply();
    }
    if (reply instanceof Message response) {
      asked.step.lesson().accept(response);
      return new Shape(part.cast).of(response);
    }
    return reply;
  }
}
