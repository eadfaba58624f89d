package dev.odradek.integration.cluster;

import static dev.odradek.compat.BrokerTestBase.eventually;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.WireClient;
import dev.odradek.integration.HttpApiClient;
import dev.odradek.integration.VoterConfigs;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import dev.odradek.server.broker.ServerProcess;
import dev.odradek.server.seed.DeclaredTopic;
import dev.odradek.server.seed.StartupData;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests seeding in a cluster whose nodes share nothing but their seeds and a ZooKeeper. */
class SeededClusterTest extends ZooKeeperTestBase {
  private static final int RECORDS = 300;

  private CompletableFuture<ServerProcess> startNode(int id, String topic, String... configs)
      throws IOException {
    Path seed = dir.resolve("seed-" + id);
    Files.write(
        seed,
        IntStream.range(0, RECORDS)
            .mapToObj(n -> "{\"topic\":\"orders\",\"value\":" + n + "}")
            .toList());
    Map<String, String> own = configOf(id);
    own.put("http.listener", "localhost:0");
    for (int i = 0; i < configs.length; i += 2) {
      own.put(configs[i], configs[i + 1]);
    }
    var data = new StartupData(List.of(DeclaredTopic.parse(topic)), List.of(seed));
    return supplyAsync(() -> ServerProcess.start(own, 1, data), task -> new Thread(task).start());
  }

  private ServerProcess await(CompletableFuture<ServerProcess> starting) {
    return closeLater(starting.join());
  }

  private static List<Integer> exportedBy(ServerProcess node) {
    return new HttpApiClient(node.consoleUri().orElseThrow())
        .page("/api/v1/topics/orders/export")
        .lines()
        .map(line -> HttpApiClient.parse(line).get("value").asInt())
        .sorted()
        .toList();
  }

  @Test
  @Tag("slow")
  void nodesThatStartTogetherLateOrAgainWriteEachSeedOnce() throws IOException {
    List<Integer> expected = IntStream.range(0, RECORDS).boxed().toList();
    CompletableFuture<ServerProcess> first = startNode(1, "orders:6:2");
    ServerProcess second = await(startNode(2, "orders:6:2"));
    assertThat(exportedBy(second)).isEqualTo(expected);

    await(first).close();
    await(startNode(1, "orders:6:2"));

    assertThat(exportedBy(await(startNode(3, "orders:6:2")))).isEqualTo(expected);
  }

  @Test
  void aClientThatComesEarlyWaitsForTheSeedsAndHealthSaysWhy() throws Exception {
    List<Integer> ports = VoterConfigs.of(2, dir).ports();
    String address = "localhost:" + ports.get(0);
    CompletableFuture<ServerProcess> first =
        startNode(
            1,
            "orders:6:2",
            "listeners",
            "PLAINTEXT://" + address,
            "http.listener",
            "localhost:" + ports.get(1));
    var web = new HttpApiClient(URI.create("http://localhost:" + ports.get(1)));
    eventually()
        .ignoreExceptions()
        .until(() -> web.send("GET", "/health", "").body().contains("seeds"));
    WireClient early = closeLater(new WireClient(address, null));
    early.send(new MetadataRequest().topics(null), 12);

    CompletableFuture<ServerProcess> second = startNode(2, "orders:6:2");
    await(first);
    await(second);

    assertThat(early.receive(MetadataResponse.class).topics())
        .singleElement()
        .satisfies(topic -> assertThat(topic.partitions()).hasSize(6));
    assertThat(web.send("GET", "/health", "").statusCode()).isEqualTo(200);
  }
}
