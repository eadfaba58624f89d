package dev.odradek.integration.released;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.WireClient;
import dev.odradek.integration.HttpApiClient;
import dev.odradek.metadata.config.GroupConfigKeys;
import dev.odradek.metadata.config.TopicConfigKeys;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.ReleasedSurface;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ApiVersionsResponse;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.logging.Loggers;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests that every released config, logger, script, flag, API version and HTTP route still exists.
 */
class ReleasedNamesTest {
  @TempDir Path dir;

  @Test
  void everyReleasedConfigIsStillRead() throws IOException {
    ReleasedSurface.assertKept(
        "settings.txt",
        Stream.of(
                BrokerConfig.KEYS.keySet().stream().map(name -> "broker " + name),
                BrokerConfig.DYNAMIC_NAMES.stream().map(name -> "running broker " + name),
                TopicConfigKeys.ALL.stream().map(each -> "topic " + each.name()),
                GroupConfigKeys.ALL.stream().map(each -> "group " + each.name()),
                Loggers.NAMES.stream().map(name -> "logger " + name))
            .flatMap(lines -> lines));
  }

  @Test
  void everyReleasedScriptIsStillThere() throws IOException {
    ReleasedSurface.assertKept(
        "scripts.txt",
        new LocalDisk()
            .list(ChildProcess.ROOT.resolve("bin")).stream()
                .filter(Files::isExecutable)
                .map(file -> file.getFileName().toString()));
  }

  @Test
  void everyReleasedVersionRouteAndFieldIsStillServed() throws IOException {
    try (var broker =
            new ChildProcess(
                ChildProcess.command(
                    dir, "odradek --port 0 --test-controls --set http.listener=localhost:0"));
        var wire = new WireClient(broker.awaitAddress(), null)) {
      ReleasedSurface.assertKept(
          "versions.txt",
          wire
              .send(new ApiVersionsRequest(), 0)
              .receive(ApiVersionsResponse.class)
              .apiKeys()
              .stream()
              .flatMap(
                  api ->
                      IntStream.rangeClosed(api.minVersion(), api.maxVersion())
                          .mapToObj(version -> ApiKey.of(api.apiKey()).title() + " v" + version)));

      BrokerTestBase.eventually().until(() -> broker.output().contains("http://"));
      var web =
          new HttpApiClient(
              URI.create(
                  Pattern.compile("http://\\S+/")
                      .matcher(broker.output())
                      .results()
                      .findFirst()
                      .orElseThrow()
                      .group()));
      JsonNode description = HttpApiClient.parse(web.page("/api/v1/openapi.json"));
      ReleasedSurface.assertKept(
          "routes.txt",
          Stream.of(
                  Stream.of("/", "/health", "/metrics")
                      .filter(path -> web.send("GET", path, "").statusCode() == 200),
                  description
                      .get("paths")
                      .propertyStream()
                      .flatMap(
                          path ->
                              path.getValue()
                                  .propertyStream()
                                  .flatMap(
                                      operation ->
                                          namesIn(
                                              path.getKey() + " " + operation.getKey(),
                                              operation.getValue()))),
                  description
                      .at("/components/schemas")
                      .propertyStream()
                      .flatMap(schema -> namesIn(schema.getKey(), schema.getValue())))
              .flatMap(lines -> lines));
    }
  }

  private static Stream<String> namesIn(String owner, JsonNode part) {
    return Stream.concat(
        Stream.of(owner),
        Stream.concat(
                part.path("parameters")
                    .valueStream()
                    .map(parameter -> parameter.get("name").asText()),
                part.findValues("properties").stream()
                    .flatMap(JsonNode::propertyStream)
                    .map(Map.Entry::getKey))
            .map(name -> owner + " " + name));
  }

  @Test
  void everyReleasedFlagIsStillOffered() throws IOException {
    ReleasedSurface.assertKept(
        "flags.txt",
        Stream.of("odradek", "kafka-server-start.sh", "kafka-storage.sh")
            .flatMap(
                script ->
                    Pattern.compile("(?<=[\\s\\[])--?[a-z][a-z-]*")
                        .matcher(ChildProcess.run(ChildProcess.command(dir, script + " --help")))
                        .results()
                        .map(flag -> script + " " + flag.group())));
  }

  /** An unknown flag would stop the command before it reaches its last one. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "odradek --port 0 --data-dir data --config file --brokers 3 --tls --test-controls --topic a:1 --seed file --user a:b --move-metadata --set a=b --version",
        "odradek -h",
        "kafka-storage.sh format --cluster-id id --config file --ignore-formatted --add-scram SCRAM-SHA-256=[name=a,password=b] --standalone --no-initial-controllers --initial-controllers x --release-version 4.4 --feature x=1",
        "kafka-storage.sh format -t id -c file -g -S SCRAM-SHA-256=[name=a,password=b] -s -N -I x -r 4.4 -f x=1"
      })
  void everyReleasedFlagIsStillTaken(String line) throws IOException {
    Files.writeString(dir.resolve("file"), "log.dirs=data");

    assertThat(ChildProcess.run(ChildProcess.command(dir, line))).doesNotContain("Unknown");
  }
}
