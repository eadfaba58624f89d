package dev.odradek.integration.released;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.compat.WireTxnProducer;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.ZNodeOp;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.server.broker.ServerProcess;
import dev.odradek.server.security.SecureZooKeeperConnector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests that the data stored by each release opens completely. It also leaves this build's fixtures
 * in {@code target}, to be kept if the build is released.
 */
class StoredDataTest {
  @TempDir Path dir;

  private static String addressOf(ServerProcess serverProcess) {
    return "localhost:" + serverProcess.brokers().get(0).port();
  }

  static List<Path> released() throws IOException {
    return StoredDataFixture.released("alone", "zookeeper");
  }

  @ParameterizedTest
  @MethodSource("released")
  void whatAReleaseStoredOpensWholeAndTakesMore(Path zip) throws IOException {
    assertOpens(StoredDataFixture.unpack(zip, dir), zip.toString().endsWith("-zookeeper.zip"));
  }

  private static void assertOpens(StoredDataFixture fixture, boolean hasVoter) throws IOException {
    try (ServerProcess serverProcess = fixture.start(hasVoter);
        var wire = new WireClient(addressOf(serverProcess), null)) {
      assertThat(BrokerInventory.of(addressOf(serverProcess)))
          .containsExactlyElementsOf(Files.readAllLines(fixture.inventory()));

      var producer = new WireTxnProducer("teller-false", false);
      producer.wire = wire;
      var orders =
          new WireTopic(
              wire,
              "orders",
              wire.send(
                      new MetadataRequest()
                          .topics(
                              List.of(new MetadataRequest.MetadataRequestTopic().name("orders"))))
                  .receive(MetadataResponse.class)
                  .topics()
                  .get(0)
                  .topicId());
      long endOffset = orders.endOffset();
      assertThat(orders.newProducerId()).isGreaterThan(producer.start().id);
      producer.write(orders, "more").finish(true);
      assertThat(orders.lastStableOffset()).isEqualTo(endOffset + 2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"alone", "zookeeper"})
  void whatThisBuildStoresHasEveryKindOfFileAndOpensElsewhere(String kind) throws Exception {
    boolean hasVoter = kind.equals("zookeeper");
    var fixture = new StoredDataFixture(dir.resolve("written"));
    try (ServerProcess serverProcess = fixture.start(hasVoter)) {
      SampleDataWriter.fill(addressOf(serverProcess));
      Files.write(fixture.inventory(), BrokerInventory.of(addressOf(serverProcess)));
    }
    Path zip = Path.of("target", "format-" + kind + ".zip");
    fixture.packInto(zip);

    assertThat(fixture.files())
        .map(file -> file.getFileName().toString().replaceFirst("^\\d+", ""))
        .contains(
            "meta.properties",
            "data-folders",
            "clean-stop",
            "partition.metadata",
            "leader-epoch-checkpoint",
            "log-marks",
            ".log",
            ".index",
            ".timeindex",
            ".txnindex",
            ".summary",
            ".snapshot",
            hasVoter ? "voters" : "journal");
    assertOpens(StoredDataFixture.unpack(zip, dir.resolve("moved")), hasVoter);
  }

  @ParameterizedTest
  @CsvSource({"alone,first", "alone,second", "zookeeper,first", "zookeeper,second"})
  void aLogDirOfALaterFormatIsRejectedUntouched(String kind, String later) throws IOException {
    StoredDataFixture fixture =
        StoredDataFixture.unpack(
            StoredDataFixture.RELEASED.resolve("format-1-" + kind + ".zip"), dir);
    fixture.raiseFormatOf(later);

    assertRejectedUntouched(fixture, kind.equals("zookeeper"));
  }

  @Test
  void aTreeOfALaterFormatIsRejectedUntouched() throws IOException {
    StoredDataFixture fixture =
        StoredDataFixture.unpack(StoredDataFixture.RELEASED.resolve("format-1-alone.zip"), dir);
    try (var tree = new LocalMetadataTree(new LocalDisk(), dir.resolve("first/metadata"))) {
      tree.newSession()
          .write(List.of(new ZNodeOp.Update(ZNodePaths.FORMAT, "999", ZNodeOp.ANY_VERSION)));
    }

    assertRejectedUntouched(fixture, false);
  }

  /** The voter has to run for the tree to be read, so its own files do change. */
  @Test
  void aZooKeeperTreeOfALaterFormatIsRejectedWithTheRecordsUntouched() throws IOException {
    StoredDataFixture fixture =
        StoredDataFixture.unpack(StoredDataFixture.RELEASED.resolve("format-1-zookeeper.zip"), dir);
    try (ServerProcess serverProcess = fixture.start(true);
        var tree = SecureZooKeeperConnector.connect(serverProcess.config(), new ManualClock())) {
      tree.write(List.of(new ZNodeOp.Update(ZNodePaths.FORMAT, "999", ZNodeOp.ANY_VERSION)));
    }
    Map<Path, Integer> before = fixture.hashes();
    before.keySet().removeIf(file -> file.startsWith(dir.resolve("first/quorum")));

    assertThatThrownBy(() -> fixture.start(true).close())
        .hasMessageContainingAll("a later release", "Nothing was changed");
    assertThat(fixture.hashes()).containsAllEntriesOf(before);
  }

  private static void assertRejectedUntouched(StoredDataFixture fixture, boolean hasVoter)
      throws IOException {
    Map<Path, Integer> before = fixture.hashes();

    assertThatThrownBy(() -> fixture.start(hasVoter).close())
        .hasMessageContainingAll("a later release", "Nothing was changed");
    assertThat(fixture.hashes()).isEqualTo(before);
  }
}
