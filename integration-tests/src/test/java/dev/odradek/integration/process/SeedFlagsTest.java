package dev.odradek.integration.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import dev.odradek.integration.HttpApiClient;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests {@code --topic}, {@code --seed} and {@code KAFKA_CREATE_TOPICS} of {@code bin/odradek}. */
@Tag("slow")
class SeedFlagsTest extends ProcessTestBase {
  private static final String ODRADEK = "odradek --port 0 --set http.listener=localhost:0 ";

  private static HttpApiClient webOf(ChildProcess broker) {
    eventually().until(() -> broker.output().contains("Try:"));
    return new HttpApiClient(
        URI.create(broker.output().replaceFirst("(?s).*Web: +(\\S+).*", "$1")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--brokers 1", "--brokers 3 --user a:b", "--brokers 3 --test-controls"})
  void seedsGoIntoTheTopicsOfTheFlagAndOfTheVariable(String flags) throws IOException {
    Files.writeString(dir.resolve("seed"), "{\"topic\":\"a\"}\n{\"topic\":\"b\",\"key\":\"k\"}\n");
    ProcessBuilder command = command(ODRADEK + flags + " --topic a:2 --seed seed");
    command.environment().put("KAFKA_CREATE_TOPICS", "b:3:1:compact,unmet:1:9");
    ChildProcess broker = serve(command);
    HttpApiClient web = flags.contains("--user") ? webOf(broker).as("a", "b") : webOf(broker);

    assertThat(web.call("GET /topics").get("topics"))
        .extracting(
            each -> each.get("name").asText() + each.get("partitions") + ":" + each.get("offsets"))
        .containsExactly("a2:1", "b3:1");
    assertThat(broker.output()).contains("'unmet' of KAFKA_CREATE_TOPICS");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--brokers 1", "--test-controls"})
  void aBadLineEndsTheProcessWithOneMessageAndNoLogDirectory(String flags) throws IOException {
    Files.writeString(dir.resolve("seed"), "\n{\"topic\":\"a\",\"vaule\":1}\n");
    ChildProcess broker = start(command(ODRADEK + flags + " --seed seed"));

    assertThat(broker.exitCode()).isEqualTo(1);
    assertThat(broker.output())
        .contains("Line 2 of the seed 'seed'", "'vaule'")
        .doesNotContain("\tat ");
    assertThat(dir.resolve("odradek-data")).doesNotExist();
  }

  @Test
  void aStartWithoutTopicsOrSeedsLoadsNothingButTheEmptyRequestForThem() throws IOException {
    Path loaded = dir.resolve("classes.txt");
    ProcessBuilder command = command(ODRADEK.strip());
    command
        .environment()
        .put("KAFKA_OPTS", "-XX:TieredStopAtLevel=1 -Xlog:class+load:file=" + loaded + ":none");
    webOf(serve(command));

    assertThat(Files.readAllLines(loaded))
        .map(line -> line.split(" ", 2)[0])
        .filteredOn(name -> name.matches("dev.odradek.server.(seed|jsonl|container)\\..*"))
        .containsExactly("dev.odradek.server.seed.StartupData");
  }

  @Test
  void aMillionRecordsNeedLittleHeapAndAreThereOnceAfterAKill() throws Exception {
    try (Writer seed = Files.newBufferedWriter(dir.resolve("seed"))) {
      for (int key = 0; key < 1_000_000; key++) {
        seed.write("{\"topic\":\"a\",\"key\":" + key + ",\"value\":\"" + "x".repeat(100) + "\"}\n");
      }
    }
    ProcessBuilder command = command(ODRADEK + "--brokers 3 --topic a:6 --seed seed");
    command.environment().put("KAFKA_HEAP_OPTS", "-Xmx96m");
    ChildProcess killed = start(command);
    eventually().atMost(Duration.ofMinutes(2)).until(() -> killed.output().contains("Writing: at"));
    killed.process().destroyForcibly().waitFor();

    ChildProcess broker = start(command);
    eventually()
        .atMost(Duration.ofMinutes(2))
        .until(() -> broker.output().contains("Try:") || !broker.process().isAlive());

    assertThat(webOf(broker).call("GET /topics").at("/topics/0/offsets").asInt())
        .isEqualTo(1_000_000);
  }
}
