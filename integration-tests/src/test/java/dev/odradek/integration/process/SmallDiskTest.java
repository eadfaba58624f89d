package dev.odradek.integration.process;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.VoterConfigs;
import dev.odradek.protocol.message.CreateTopicsResponse;
import dev.odradek.protocol.message.ProduceRequest;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests nodes on file systems of 32 MiB each. Mounting those needs root, so the test is skipped
 * without it.
 */
class SmallDiskTest extends ProcessTestBase {
  private static final String VALUE = "x".repeat(100_000);

  private final List<ChildProcess> nodes = new ArrayList<>();
  private List<Map<String, String>> config;

  private Path diskOf(int index) {
    return Path.of(config.get(index).get("log.dirs"));
  }

  private void mountDisks() throws IOException {
    for (int index = 0; index < config.size(); index++) {
      String disk = Files.createDirectories(diskOf(index)).toString();
      ChildProcess mount =
          start(new ProcessBuilder("mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", disk));
      assumeThat(mount.exitCode()).as(mount.output()).isZero();
      closeLater(() -> ChildProcess.run(new ProcessBuilder("umount", disk)));
    }
  }

  private void startNodes() {
    nodes.clear();
    for (Map<String, String> own : config) {
      ProcessBuilder command = command("odradek --set log.retention.check.interval.ms=200");
      own.forEach((key, value) -> command.command().addAll(List.of("--set", key + "=" + value)));
      nodes.add(start(command));
    }
    nodes.forEach(ChildProcess::awaitAddress);
  }

  @Override
  protected String address() {
    return nodes.get(0).awaitAddress();
  }

  private WireTopic atLeader(WireTopic topic) {
    return eventually()
        .until(
            () ->
                nodes.stream()
                    .map(node -> topic.over(closeLater(WireClient.to(node.awaitAddress()))))
                    .filter(each -> each.offsetAt(-1).errorCode() == NONE)
                    .findAny(),
            Optional::isPresent)
        .orElseThrow();
  }

  /** Uses up every free block, as another program might. */
  private void fillDisks() {
    for (int index = 0; index < config.size(); index++) {
      try (OutputStream out =
          Files.newOutputStream(diskOf(index).resolve("other"), CREATE, APPEND)) {
        while (true) {
          out.write(new byte[4096]);
        }
      } catch (IOException e) {
        assertThat(e).hasMessageContaining("No space left");
      }
    }
  }

  private WireTopic topicWithRecords(String name, int count) {
    eventually().until(() -> connect().metadata().brokers().size() == nodes.size());
    WireTopic made = WireTopic.create(connect(), name, 1, "segment.bytes=1048576");
    return made.append(Collections.nCopies(count, VALUE).toArray(String[]::new));
  }

  @ParameterizedTest(name = "{0} nodes, filled by another program: {1}")
  @CsvSource({"1,false", "1,true", "3,false", "3,true"})
  void aFullDiskCanBeStartedOnAndCleared(int count, boolean isFilledByAnother) throws Exception {
    VoterConfigs voters = VoterConfigs.of(count, dir);
    config =
        count == 1
            ? List.of(Map.of("listeners", "PLAINTEXT://localhost:0", "log.dirs", dir + "/alone"))
            : Stream.of(1, 2, 3).map(id -> voters.node(id, "broker,controller")).toList();
    mountDisks();
    startNodes();
    WireTopic deleted = topicWithRecords("deleted", 100);
    WireTopic trimmed = topicWithRecords("trimmed", 40);
    WireTopic expired = topicWithRecords("expired", 40);
    for (int index = 0; index < count; index++) {
      Path reserve = diskOf(index).resolve("reserve");
      eventually().until(() -> reserve.toFile().length() == 2 << 20);
    }
    Runnable refill = isFilledByAnother ? this::fillDisks : () -> {};
    refill.run();
    for (String value : List.of(VALUE, "x".repeat(1000))) {
      ProduceRequest request = deleted.produceRequest(TestBatch.of(value)).acks((short) 1);
      eventually().until(() -> deleted.produce(request, 9).errorCode() != NONE);
    }

    // This topic's directories would use up all the space that is reserved for metadata.
    connect().send(WireTopic.createRequest("late", 600)).receive(CreateTopicsResponse.class);

    // These changes add up to more than the last disk block of the metadata can hold.
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address()))) {
      for (int i = 0; i < 60; i++) {
        ResourceConfigs.ofTopic(admin, "trimmed").set("retention.ms=" + (1_000_000_000 + i));
      }
    }
    assertThat(nodes).allMatch(node -> node.process().isAlive());
    nodes.forEach(node -> node.process().destroyForcibly().onExit().join());
    refill.run();
    startNodes();

    refill.run();
    eventually().until(() -> atLeader(trimmed).deleteRecordsBefore(40, 2).errorCode() == NONE);
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address()))) {
      refill.run();
      ResourceConfigs.ofTopic(admin, "expired").set("retention.ms=1");
      eventually().until(() -> atLeader(expired).offsetAt(-2).offset() == 40);
      refill.run();
      admin.deleteTopics(List.of("deleted", "late")).all().get();
    }

    eventually().until(() -> atLeader(trimmed).produce(TestBatch.of("a")).errorCode() == NONE);
    assertThat(nodes).allMatch(node -> node.process().isAlive());
  }
}
