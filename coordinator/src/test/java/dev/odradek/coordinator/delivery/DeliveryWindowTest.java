package dev.odradek.coordinator.delivery;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs scripts on the window of a log whose batches have ten records. Locks last 10 ms, and the
 * limits are 4 deliveries and 30 locks.
 */
class DeliveryWindowTest {
  private static final int BATCH = 10;
  private static final int LOG_END = 100;

  private final Deque<StateWrite> writes = new ArrayDeque<>();
  private DeliveryLimits limits = new DeliveryLimits(10, 4, 30, false);
  private DeliveryWindow window = new DeliveryWindow(0, List.of());
  private long nowMs;

  /**
   * A step that returns something states it after an arrow. Writes are stored at once, unless the
   * step ends with three dots.
   */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
members get different records | a takes 4 > 0-3#1; b takes 4 > 4-7#1
a fetch by batches passes its number | a fetches 12 > 0-19#1; b takes 3 > 20-22#1
an accept moves the start | a takes 4; a ACCEPT 0 1; start > 2; a ACCEPT 3 3; start > 2; a ACCEPT 2 2; start > 4
a reject and a gap finish a record | a takes 2; a REJECT 0 0; a GAP 1 1; start > 2
a release keeps the count | a takes 2; a RELEASE 0 0; b takes 2 > 0-0#2 2-2#1
the limit archives | a takes 1; a RELEASE 0 0; a takes 1; a RELEASE 0 0; a takes 1; a RELEASE 0 0; a takes 1 > 0-0#4; a RELEASE 0 0; start > 1
a lock runs out | a takes 1; wait 9; b takes 1 > 1-1#1; wait 1; b takes 1 > 0-0#2; a ACCEPT 0 0 > INVALID_RECORD_STATE
renewing restarts the lock | a takes 1; wait 9; a RENEW 0 0; wait 9; b takes 1 > 1-1#1; wait 1; b takes 1 > 0-0#2
a session's end releases only its own | a takes 1; b takes 1; a leaves; c takes 2 > 0-0#2 2-2#1
another's record fails the whole request | a takes 1; b takes 1; a ACCEPT 0 1 > INVALID_RECORD_STATE; start > 0; a ACCEPT 0 0 > NONE
what was never delivered is rejected | a takes 1; a ACCEPT 1 1 > INVALID_RECORD_STATE; a ACCEPT 0 1 > INVALID_REQUEST
one record holds the window | a takes 1; b takes 99 > 1-29#1; b ACCEPT 1 29; b takes 5 > none; a ACCEPT 0 0; b takes 5 > 30-34#1
a release counts only once it is stored | a takes 1; a RELEASE 0 0 ...; b takes 1 > 1-1#1; stored; b takes 1 > 0-0#2
an accept counts only once it is stored | a takes 1; a ACCEPT 0 0 ...; start > 0; a ACCEPT 0 0 > INVALID_RECORD_STATE
a lock does not run out under a write | a takes 1; a ACCEPT 0 0 ...; wait 20 ...; b takes 1 > 1-1#1; stored; start > 1
a failed write is undone | a takes 1; a ACCEPT 0 0 ...; failed; start > 0; a RELEASE 0 0 > NONE
a failed write frees an expired record | a takes 1; a ACCEPT 0 0 ...; wait 10 ...; failed; b takes 1 > 0-0#2
the start follows the log's | a takes 5; a ACCEPT 3 3; deleted 3; start > 4; a ACCEPT 0 2 > NONE; a RELEASE 4 4; b takes 1 > 4-4#2
a write that retention overtakes is harmless | a takes 2; a RELEASE 0 1 ...; deleted 20; stored; b takes 1 > 20-20#1
a returning batch is split | a fetches 10; a RELEASE 0 9; a fetches 10 > 0-9#2; a RELEASE 0 9; a fetches 10 > 0-4#3; a RELEASE 0 4; a fetches 10 > 0-0#4
a dead letter holds the start | dead letters; a takes 2; a REJECT 0 0; a ACCEPT 1 1; start > 0; b takes 1 > 2-2#1; archive; start > 2
""")
  void follows(String name, String script) {
    for (String step : script.split("; ", -1)) {
      String[] parts = step.split(" > ", 2);
      String result = run(List.of(parts[0].split(" ", -1)));
      if (parts.length == 2) {
        assertThat(result).as(step).isEqualTo(parts[1]);
      }
    }
  }

  private String run(List<String> words) {
    String first = words.get(0);
    switch (first) {
      case "start" -> {
        return String.valueOf(window.startOffset());
      }
      case "wait" -> {
        nowMs += Integer.parseInt(words.get(1));
        store(window.expireLocks(limits, nowMs), words);
      }
      case "stored", "failed" ->
          window.onWriteDone(writes.remove(), first.equals("stored"), limits, nowMs);
      case "deleted" -> window.followLogStart(Integer.parseInt(words.get(1)));
      case "dead" -> limits = new DeliveryLimits(10, 4, 30, true);
      case "archive" -> store(window.archive(window.batchesIn(DeliveryState.ARCHIVING)), words);
      default -> {
        return runAs(first, words);
      }
    }
    return "";
  }

  private String runAs(String member, List<String> words) {
    String verb = words.get(1);
    if (verb.equals("leaves")) {
      window.unlockAll(member, nowMs);
      store(window.expireLocks(limits, nowMs), words);
      return "";
    }
    int number = Integer.parseInt(words.get(2));
    if (verb.equals("takes") || verb.equals("fetches")) {
      List<StateBatch> acquired = acquire(member, number, verb.equals("takes"));
      return acquired.isEmpty()
          ? "none"
          : acquired.stream()
              .map(each -> each.first() + "-" + each.last() + "#" + each.deliveryCount())
              .collect(joining(" "));
    }
    var acknowledgements =
        List.of(
            new Acknowledgement(
                number, Integer.parseInt(words.get(3)), Acknowledgement.Type.valueOf(verb)));
    ErrorCode error = window.validate(member, acknowledgements);
    if (error == NONE) {
      store(window.acknowledge(acknowledgements, limits, nowMs), words);
    }
    return error.name();
  }

  private void store(StateWrite write, List<String> words) {
    if (write != null && words.contains("...")) {
      writes.add(write);
    } else if (write != null) {
      window.onWriteDone(write, true, limits, nowMs);
    }
  }

  private List<StateBatch> acquire(String member, int maxRecords, boolean isRecordLimit) {
    long from = window.nextFetchOffset(limits);
    var acquisition =
        new Acquisition(
            window,
            new Acquisition.Request(member, maxRecords, isRecordLimit, LOG_END),
            limits,
            from);
    boolean wantsMore = from != DeliveryWindow.NO_OFFSET;
    for (long base = from - from % BATCH; wantsMore && base < LOG_END; base += BATCH) {
      wantsMore = acquisition.offer(base, base + BATCH - 1);
    }
    acquisition.commit(nowMs);
    return acquisition.acquired();
  }

  @Test
  void aNewLeaderDeliversWhatLiesBetweenTheStoredRanges() {
    window =
        new DeliveryWindow(
            2,
            List.of(
                new StateBatch(0, 3, DeliveryState.ACKNOWLEDGED, 1),
                new StateBatch(6, 6, DeliveryState.AVAILABLE, 1),
                new StateBatch(7, 8, DeliveryState.ARCHIVED, 1)));

    follows("", "start > 4; a takes 4 > 4-5#1 6-6#2 9-9#1");
  }

  @Test
  void anOffsetCannotBeAcknowledgedTwiceInOneRequestUnlessItIsFinished() {
    var twice = Collections.nCopies(2, new Acknowledgement(0, 0, Acknowledgement.Type.ACCEPT));
    follows("", "a takes 2");
    assertThat(window.validate("a", twice)).isEqualTo(ErrorCode.INVALID_RECORD_STATE);

    follows("", "a ACCEPT 0 0");
    assertThat(window.validate("a", twice)).isEqualTo(NONE);
  }

  @Test
  void offsetsWithoutRecordsAtTheFrontDoNotFillTheWindow() {
    var acquisition = new Acquisition(window, new Acquisition.Request("a", 5, true, 5), limits, 0);
    acquisition.offer(1000, 1009);
    acquisition.commit(0);

    assertThat(acquisition.acquired())
        .containsExactly(new StateBatch(1000, 1004, DeliveryState.ACQUIRED, 1));
    assertThat(window.startOffsetWrite().startOffset()).isEqualTo(1000);
  }

  /** Writes are stored in any order or fail, and a new leader takes over from the stored state. */
  @Test
  void noRecordIsHeldTwiceOrDeliveredAfterItsAcceptAndEveryOneEnds() {
    var random = new Random(Long.getLong("seed", 1));
    var key = new SharePartitionKey("g", Uuid.ZERO, 0);
    for (int round = 0; round < 200; round++) {
      var table = new ShareStateTable();
      table.initialize(key, 0, true, 0).records().forEach(table::apply);
      window = new DeliveryWindow(0, List.of());
      List<StateWrite> pending = new ArrayList<>();
      Map<Long, Long> lockedUntil = new HashMap<>();
      Map<Long, String> holders = new TreeMap<>();
      Set<Long> accepted = new HashSet<>();
      Set<Long> delivered = new HashSet<>();
      for (int step = 0; table.describe(key).startOffset() < LOG_END; step++) {
        assertThat(step).as("steps in round %d", round).isLessThan(20_000);
        int choice = random.nextInt(100);
        StateWrite write = null;
        if (choice < 25) {
          String member = "m" + random.nextInt(3);
          for (StateBatch batch : acquire(member, 1 + random.nextInt(15), random.nextBoolean())) {
            assertThat(batch.deliveryCount()).isLessThanOrEqualTo(limits.deliveryCountLimit());
            for (long offset = batch.first(); offset <= batch.last(); offset++) {
              assertThat(accepted.contains(offset)).as("accepted before").isFalse();
              assertThat(lockedUntil.getOrDefault(offset, 0L)).isLessThanOrEqualTo(nowMs);
              lockedUntil.put(offset, nowMs + limits.lockDurationMs());
              holders.put(offset, member);
              delivered.add(offset);
            }
          }
        } else if (choice < 60 && !holders.isEmpty()) {
          long offset = List.copyOf(holders.keySet()).get(random.nextInt(holders.size()));
          var type =
              random.nextInt(4) == 0 ? Acknowledgement.Type.RELEASE : Acknowledgement.Type.ACCEPT;
          var acknowledgements = List.of(new Acknowledgement(offset, offset, type));
          if (window.validate(holders.remove(offset), acknowledgements) == NONE) {
            write = window.acknowledge(acknowledgements, limits, nowMs);
            lockedUntil.remove(offset);
          }
        } else if (choice < 95 && !pending.isEmpty()) {
          StateWrite done = pending.remove(random.nextInt(pending.size()));
          boolean isStored = random.nextInt(10) > 0;
          if (isStored) {
            table
                .write(key, 1, 0, done.startOffset(), done.batches())
                .records()
                .forEach(table::apply);
            done.batches().stream()
                .filter(each -> each.state() == DeliveryState.ACKNOWLEDGED)
                .forEach(each -> accepted.add(each.first()));
          }
          window.onWriteDone(done, isStored, limits, nowMs);
        } else if (choice == 99) {
          window =
              new DeliveryWindow(table.describe(key).startOffset(), table.describe(key).batches());
          pending.clear();
          lockedUntil.clear();
          holders.clear();
        } else {
          write =
              random.nextInt(8) == 0
                  ? window.expireLocks(limits, ++nowMs)
                  : window.startOffsetWrite();
        }
        Optional.ofNullable(write).ifPresent(pending::add);
      }
      assertThat(delivered).hasSize(LOG_END);
    }
  }
}
