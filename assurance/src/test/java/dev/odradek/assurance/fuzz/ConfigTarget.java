package dev.odradek.assurance.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.config.ConfigException;
import dev.odradek.platform.StartupException;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.ConfigFile;
import dev.odradek.server.config.ListenerConfig;
import dev.odradek.server.container.ContainerEnvironment;
import dev.odradek.server.security.sasl.JaasConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Fuzzes the broker's config. The input is a properties file, which may have listeners and JAAS
 * entries. Its keys are also tried as a container's environment variables.
 */
record ConfigTarget(Path dir) implements FuzzTarget {
  @Override
  public List<byte[]> seeds() throws IOException {
    return Stream.concat(
            BrokerConfig.KEYS.values().stream()
                .map(
                    entry ->
                        entry.name() + "=" + Objects.requireNonNullElse(entry.defaultText(), "1")),
            Stream.of(
                "listeners=IN://[::1]:1,OUT://:2\nadvertised.listeners=OUT://host:3\nlistener.security.protocol.map=IN:PLAINTEXT,OUT:SSL\ninter.broker.listener.name=IN",
                "process.roles=broker,controller\ncontroller.listener.names=C\nlisteners=PLAINTEXT://:1,C://:2\ncontroller.quorum.voters=1@localhost:2,2@b:2,3@c:2",
                "zookeeper.connect=a:1,[::1]:2/kafka\nhttp.listener=localhost:1+\nmax.connections.per.ip.overrides=a:1\nsuper.users=User:a;User:b",
                "ssl.principal.mapping.rules=RULE:^CN=(.*?),OU=.*$/$1/L,DEFAULT",
                "listeners=SASL_PLAINTEXT://:1\nsasl.enabled.mechanisms=PLAIN\nlistener.name.sasl_plaintext.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required /* c */ username=\"a\" user_a='b'; // d"))
        .map(text -> text.getBytes(UTF_8))
        .toList();
  }

  @Override
  public void run(byte[] input) throws IOException {
    Path file = Files.write(Files.createDirectories(dir).resolve("server.properties"), input);
    try {
      Map<String, String> given = ConfigFile.read(file.toFile());
      check(given);
      // Variables with these names would make the broker read a file.
      Map<String, String> variables =
          given.entrySet().stream()
              .filter(each -> !each.getKey().matches("(?s).*(filename|credentials).*"))
              .collect(
                  toMap(
                      each -> "KAFKA_" + each.getKey().toUpperCase(Locale.ROOT).replace('.', '_'),
                      Map.Entry::getValue,
                      (first, second) -> first));
      check(new ContainerEnvironment(Map.of(), variables, dir.toFile()).config());
    } catch (StartupException | ConfigException rejected) {
      assertThat(rejected).message().isNotBlank();
    }
  }

  private static void check(Map<String, String> given) {
    var config = new BrokerConfig(given);
    config.warnings(true);
    config.allDirs();
    for (ListenerConfig listener : config.listeners()) {
      String name = listener.bound().listener();
      JaasConfig.optionsFor(name, "PLAIN", config.forListener(name).forMechanism("PLAIN"));
    }
  }
}
