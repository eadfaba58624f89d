package dev.odradek.compat.everyclient;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.DiffersFromKafka;
import dev.odradek.compat.SecuredMode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Runs the scenarios with the programs in {@code compat-tests/clients}. The {@code install} script
 * there has to be run first.
 */
@DiffersFromKafka
class OtherLanguagesTest extends ClientScenarios {
  private static final Path SOURCES = ChildProcess.ROOT.resolve("compat-tests/clients");
  private static final Path INSTALLED = ChildProcess.ROOT.resolve("compat-tests/target/clients");

  /**
   * A client program. It takes a verb and arguments, and reads or prints one record on each line.
   */
  private record Program(List<Object> command) implements ClientDriver {
    private String run(String input, Object... arguments) throws IOException {
      try (ChildProcess script = start(arguments)) {
        return script.type(input).succeed();
      }
    }

    private ChildProcess start(Object... arguments) {
      var builder =
          new ProcessBuilder(
              Stream.concat(command.stream(), Stream.of(arguments)).map(String::valueOf).toList());
      builder
          .environment()
          .putAll(
              Map.of(
                  "NODE_PATH",
                  INSTALLED.resolve("node_modules").toString(),
                  "PYTHONUTF8",
                  "1",
                  "KAFKAJS_NO_PARTITIONER_WARNING",
                  "1"));
      builder.environment().putAll(SecuredMode.environment());
      return new ChildProcess(builder);
    }

    @Override
    public void create(String address, String topic) throws IOException {
      run("", "create", address, topic);
    }

    @Override
    public void produce(String address, String topic, String codec, List<String> records)
        throws IOException {
      run(String.join("\n", records) + "\n", "produce", address, topic, codec);
    }

    @Override
    public void produceAround(String address, String topic, Runnable pause) throws IOException {
      try (ChildProcess script = start("pause", address, topic)) {
        eventually()
            .until(() -> script.output().contains("delivered") || !script.process().isAlive());
        pause.run();
        script.type("").succeed();
      }
    }

    @Override
    public List<String> consume(String address, String topic, String group, int count)
        throws IOException {
      return run("", "consume", address, topic, group, count).lines().toList();
    }

    @Override
    public void relay(String address, String source, String group, int count, String target)
        throws IOException {
      run("", "relay", address, source, group, count, target);
    }
  }

  private static ClientUnderTest subject(String name, List<String> codecs, Object... command) {
    return new ClientUnderTest(name, new Program(List.of(command)), codecs, codecs);
  }

  static List<ClientUnderTest> transactionalSubjects() {
    return subjects().stream()
        .filter(subject -> subject.name().startsWith("confluent-kafka"))
        .toList();
  }

  static List<ClientUnderTest> subjects() {
    assertThat(INSTALLED).as("run compat-tests/clients/install first").isDirectory();
    return List.of(
        subject("kcat", ALL_CODECS, "sh", SOURCES.resolve("kcat.sh")),
        subject(
            "kafka-python",
            ALL_CODECS,
            "/usr/bin/python3",
            SOURCES.resolve("with_kafka_python.py")),
        subject(
            "confluent-kafka",
            ALL_CODECS,
            INSTALLED.resolve("conda/bin/python"),
            SOURCES.resolve("with_confluent_kafka.py"),
            "classic"),
        subject(
            "confluent-kafka with group.protocol=consumer",
            ALL_CODECS,
            INSTALLED.resolve("conda/bin/python"),
            SOURCES.resolve("with_confluent_kafka.py"),
            "consumer"),
        // Sarama sends zstd in a Produce version that does not allow it, which Apache Kafka rejects
        // too.
        subject("sarama", ALL_CODECS.subList(0, 4), INSTALLED.resolve("sarama"), "2.6.0"),
        subject(
            "sarama as Kafka 0.10",
            ALL_CODECS.subList(0, 4),
            INSTALLED.resolve("sarama"),
            "0.10.2.0"),
        subject("kafkajs", ALL_CODECS.subList(0, 2), "node", SOURCES.resolve("with-kafkajs.js")));
  }
}
