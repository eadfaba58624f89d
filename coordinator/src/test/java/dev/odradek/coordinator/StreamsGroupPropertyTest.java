package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.FENCED_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse;
import dev.odradek.protocol.message.StreamsGroupDescribeResponse.DescribedGroup;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random members join, stop, crash and miss responses, while topics, standbys and the coordinator
 * change. No task may be active twice, or twice in one process, and the group has to settle.
 */
class StreamsGroupPropertyTest extends StreamsGroupFixture {
  private static final class Client {
    final String id;
    final String process;
    int epoch;
    boolean mustReport;

    /** The last tasks that it was sent, and those that it runs until it acts on that. */
    List<String> told = List.of();

    List<String> running = List.of();

    Client(String id, String process) {
      this.id = id;
      this.process = process;
    }

    Stream<String> tasks() {
      return Stream.concat(told.stream(), running.stream()).distinct();
    }
  }

  private final List<Client> clients = new ArrayList<>();
  private int partitions = 2;
  private int standbys;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 20));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void noTaskIsActiveTwiceAndTheGroupSettlesInBalance(int seed) {
    var random = new Random(seed);
    for (int step = 0; step < 200; step++) {
      act(random, "m" + step);
      assertExclusive();
    }
    if (clients.isEmpty()) {
      clients.add(new Client("last", "p0"));
    }
    passHalfASession();
    passHalfASession();
    for (int round = 0; round < 4; round++) {
      clients.forEach(client -> heartbeat(client, true, false));
      assertExclusive();
    }

    assertThat(state()).isEqualTo("Stable");
    int copies =
        Math.min(
            standbys, (int) clients.stream().map(client -> client.process).distinct().count() - 1);
    List<String> all = clients.stream().flatMap(client -> client.told.stream()).toList();
    for (int index = 0; index < partitions; index++) {
      assertThat(Collections.frequency(all, "" + index)).isEqualTo(1);
      assertThat(Collections.frequency(all, "s" + index)).isEqualTo(copies);
    }
    assertThat(clients)
        .extracting(
            client -> (int) client.told.stream().filter(task -> !task.startsWith("s")).count())
        .isSubsetOf(partitions / clients.size(), partitions / clients.size() + 1);
  }

  private void act(Random random, String newId) {
    int choice = random.nextInt(40);
    if (clients.isEmpty() || (choice < 4 && clients.size() < 6)) {
      clients.add(new Client(newId, "p" + random.nextInt(4)));
      return;
    }
    Client client = clients.get(random.nextInt(clients.size()));
    switch (choice) {
      case 4 -> clients.remove(client);
      case 5, 6 -> {
        clients.remove(client);
        send(request(client.id, -1));
      }
      case 7 -> passHalfASession();
      case 8 -> {
        partitions = 1 + random.nextInt(9);
        setPartitions(partitions, partitions);
      }
      case 9 -> {
        standbys = random.nextInt(3);
        groupConfig.put("streams.num.standby.replicas", "" + standbys);
        publishMetadata();
      }
      case 10, 11 -> {
        String before = describe();
        reload();
        assertThat(describe()).isEqualTo(before);
      }
      default -> heartbeat(client, random.nextBoolean(), random.nextInt(8) == 0);
    }
  }

  /** Only the members that have crashed miss their sessions. */
  private void passHalfASession() {
    clients.forEach(client -> heartbeat(client, true, false));
    clock.advance(Duration.ofSeconds(23));
    clients.forEach(client -> heartbeat(client, true, false));
  }

  private void heartbeat(Client client, boolean reports, boolean losesResponse) {
    StreamsGroupHeartbeatRequest request = request(client.id, client.epoch);
    if (client.epoch == 0) {
      request = joinRequest(client.id, client.process, Integer.MAX_VALUE);
    } else if (reports || client.mustReport) {
      client.running = client.told;
      owning(request, client.running);
    }
    StreamsGroupHeartbeatResponse response = send(request);
    client.mustReport = losesResponse;
    if (response.errorCode() != NONE) {
      assertThat(response.errorCode()).isIn(FENCED_MEMBER_EPOCH, GROUP_MAX_SIZE_REACHED);
      client.epoch = 0;
      client.told = List.of();
      client.running = List.of();
      if (response.errorCode() == FENCED_MEMBER_EPOCH) {
        heartbeat(client, true, false);
      }
    } else if (!losesResponse) {
      client.epoch = response.memberEpoch();
      client.told = response.activeTasks() == null ? client.told : tasksIn(response);
    }
  }

  private void assertExclusive() {
    assertThat(clients.stream().flatMap(Client::tasks).filter(task -> !task.startsWith("s")))
        .doesNotHaveDuplicates();
    assertThat(
            clients.stream()
                .flatMap(
                    client ->
                        client
                            .tasks()
                            .map(task -> client.process + " " + partitionOf(task))
                            .distinct()))
        .doesNotHaveDuplicates();
    clients.forEach(
        client ->
            assertThat(client.told.stream().map(StreamsGroupFixture::partitionOf))
                .doesNotHaveDuplicates());
  }

  /**
   * Returns the group's encoded description, with its members in order, and its size in the budget.
   */
  private String describe() {
    return groups
        .peek(
            "g",
            group -> {
              DescribedGroup found = group.protocols().describeStreams();
              found.members(
                  found.members().stream()
                      .sorted(Comparator.comparing(member -> member.memberId()))
                      .toList());
              byte[] encoded =
                  CoordinatorRecord.encode(
                      0, new StreamsGroupDescribeResponse().groups(List.of(found)), 1);
              return HexFormat.of().formatHex(encoded)
                  + " "
                  + group.retainedBytes()
                  + " "
                  + group.activeBytes();
            })
        .join()
        .orElse("none");
  }
}
