package dev.odradek.compat.promises;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.odradek.compat.BrokerTest;
import dev.odradek.compat.Script;
import dev.odradek.compat.Web;
import dev.odradek.compat.Wire;
import dev.odradek.metadata.settings.GroupConfigKeys;
import dev.odradek.metadata.settings.TopicConfigKeys;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.Released;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ApiVersionsResponse;
import dev.odradek.server.logging.Loggers;
import dev.odradek.server.settings.BrokerSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What programs and scripts are written against, other than Java classes. */
@Tag("own-broker")
class SurfaceTest {
  @TempDir Path folder;

  @Test
  void everyReleasedSettingIsStillRead() throws IOException {
    Released.assertKept(
        "settings.txt",
        Stream.of(
                BrokerSettings.DECLARED.keySet().stream().map(name -> "broker " + name),
                BrokerSettings.DYNAMIC.stream().map(name -> "running broker " + name),
                TopicConfigKeys.ALL.stream().map(each -> "topic " + each.name()),
                GroupConfigKeys.ALL.stream().map(each -> "group " + each.name()),
                Loggers.NAMES.stream().map(name -> "logger " + name))
            .flatMap(lines -> lines));
  }

  @Test
  void everyReleasedScriptIsStillThere() throws IOException {
    Released.assertKept(
        "scripts.txt",
        new LocalDisk()
            .list(Script.ROOT.resolve("bin")).stream()
                .filter(Files::isExecutable)
                .map(file -> file.getFileName().toString()));
  }

  @Test
  void everyReleasedVersionRouteAndFieldIsStillServed() throws IOException {
    try (var broker =
            new Script(
                Script.command(
                    folder, "odradek --port 0 --test-controls --set http.listener=localhost:0"));
        var wire = new Wire(broker.awaitAddress(), null)) {
      Released.assertKept(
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

      BrokerTest.eventually().until(() -> broker.output().contains("http://"));
      var web =
          new Web(
              URI.create(
                  Pattern.compile("http://\\S+/")
                      .matcher(broker.output())
                      .results()
                      .findFirst()
                      .orElseThrow()
                      .group()));
      JsonNode description = Web.parse(web.page("/api/v1/openapi.json"));
      Released.assertKept(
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
    Released.assertKept(
        "flags.txt",
        Stream.of("odradek", "kafka-server-start.sh", "kafka-storage.sh")
            .flatMap(
                script ->
                    Pattern.compile("(?<=[\\s\\[])--?[a-z][a-z-]*")
                        .matcher(Script.run(Script.command(folder, script + " --help")))
                        .results()
                        .map(flag -> script + " " + flag.group())));
  }

  /** A flag that is gone stops the command before it reaches its last. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "odradek --port 0 --data-dir data --config file --brokers 3 --tls --test-controls --user a:b --move-metadata --set a=b --version",
        "odradek -h",
        "kafka-storage.sh format --cluster-id id --config file --ignore-formatted --add-scram SCRAM-SHA-256=[name=a,password=b] --standalone --no-initial-controllers --initial-controllers x --release-version 4.4 --feature x=1",
        "kafka-storage.sh format -t id -c file -g -S SCRAM-SHA-256=[name=a,password=b] -s -N -I x -r 4.4 -f x=1"
      })
  void everyReleasedFlagIsStillTaken(String line) throws IOException {
    Files.writeString(folder.resolve("file"), "log.dirs=data");

    assertThat(Script.run(Script.command(folder, line))).doesNotContain("Unknown");
  }
}
