package dev.odradek.compat.promises;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.ProducerWire;
import dev.odradek.compat.TopicWire;
import dev.odradek.compat.Wire;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.store.LocalTree;
import dev.odradek.metadata.store.Write;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.server.Station;
import dev.odradek.server.security.ZooKeeperLogin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a release has stored opens whole. The fixtures of this build are left in {@code target}, for
 * when it is one.
 */
@Tag("own-broker")
class StoredDataTest {
  @TempDir Path folder;

  private static String addressOf(Station station) {
    return "localhost:" + station.brokers().get(0).port();
  }

  static List<Path> released() throws IOException {
    return Fixture.released("alone", "zookeeper");
  }

  @ParameterizedTest
  @MethodSource("released")
  void whatAReleaseStoredOpensWholeAndTakesMore(Path zip) throws IOException {
    assertOpens(Fixture.unpack(zip, folder), zip.toString().endsWith("-zookeeper.zip"));
  }

  private static void assertOpens(Fixture fixture, boolean hasVoter) throws IOException {
    try (Station station = fixture.start(hasVoter);
        var wire = new Wire(addressOf(station), null)) {
      assertThat(Inventory.of(addressOf(station)))
          .containsExactlyElementsOf(Files.readAllLines(fixture.inventory()));

      var producer = new ProducerWire("teller-false", false);
      producer.wire = wire;
      var orders =
          new TopicWire(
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
      assertThat(orders.stableOffset()).isEqualTo(endOffset + 2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"alone", "zookeeper"})
  void whatThisBuildStoresHasEveryKindOfFileAndOpensElsewhere(String kind) throws Exception {
    boolean hasVoter = kind.equals("zookeeper");
    var fixture = new Fixture(folder.resolve("written"));
    try (Station station = fixture.start(hasVoter)) {
      Furnishing.fill(addressOf(station));
      Files.write(fixture.inventory(), Inventory.of(addressOf(station)));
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
    assertOpens(Fixture.unpack(zip, folder.resolve("moved")), hasVoter);
  }

  @ParameterizedTest
  @CsvSource({"alone,first", "alone,second", "zookeeper,first", "zookeeper,second"})
  void aFolderOfALaterFormatIsRefusedUntouched(String kind, String later) throws IOException {
    Fixture fixture = Fixture.unpack(Fixture.RELEASED.resolve("format-1-" + kind + ".zip"), folder);
    fixture.raiseFormatOf(later);

    assertRefusedUntouched(fixture, kind.equals("zookeeper"));
  }

  @Test
  void aTreeOfALaterFormatIsRefusedUntouched() throws IOException {
    Fixture fixture = Fixture.unpack(Fixture.RELEASED.resolve("format-1-alone.zip"), folder);
    try (var tree = new LocalTree(new LocalDisk(), folder.resolve("first/metadata"))) {
      tree.newSession()
          .write(List.of(new Write.Update(NodePaths.FORMAT, "999", Write.ANY_VERSION)));
    }

    assertRefusedUntouched(fixture, false);
  }

  /** The voter has to run for the tree to be read, so its own files do change. */
  @Test
  void aZooKeeperTreeOfALaterFormatIsRefusedWithTheRecordsUntouched() throws IOException {
    Fixture fixture = Fixture.unpack(Fixture.RELEASED.resolve("format-1-zookeeper.zip"), folder);
    try (Station station = fixture.start(true);
        var tree = ZooKeeperLogin.connect(station.settings(), new ManualClock())) {
      tree.write(List.of(new Write.Update(NodePaths.FORMAT, "999", Write.ANY_VERSION)));
    }
    Map<Path, Integer> before = fixture.hashes();
    before.keySet().removeIf(file -> file.startsWith(folder.resolve("first/quorum")));

    assertThatThrownBy(() -> fixture.start(true).close())
        .hasMessageContainingAll("a later release", "Nothing was changed");
    assertThat(fixture.hashes()).containsAllEntriesOf(before);
  }

  private static void assertRefusedUntouched(Fixture fixture, boolean hasVoter) throws IOException {
    Map<Path, Integer> before = fixture.hashes();

    assertThatThrownBy(() -> fixture.start(hasVoter).close())
        .hasMessageContainingAll("a later release", "Nothing was changed");
    assertThat(fixture.hashes()).isEqualTo(before);
  }
}
