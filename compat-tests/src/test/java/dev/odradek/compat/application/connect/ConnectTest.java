package dev.odradek.compat.application.connect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ApacheKafkaJars;
import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.SharedBrokerTestBase;
import dev.odradek.platform.FaultyTcpProxy;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectTest extends SharedBrokerTestBase {
  @TempDir Path dir;
  private final int port = FaultyTcpProxy.freePort();

  private ChildProcess startWorker(ApacheKafkaJars connect) throws IOException {
    Path config =
        Files.writeString(
            dir.resolve("worker.properties"),
            """
        bootstrap.servers=%s
        listeners=http://127.0.0.1:%d
        group.id=%3$s
        config.storage.topic=%3$s-configs
        offset.storage.topic=%3$s-offsets
        status.storage.topic=%3$s-status
        config.storage.replication.factor=1
        offset.storage.replication.factor=1
        status.storage.replication.factor=1
        key.converter=org.apache.kafka.connect.storage.StringConverter
        value.converter=org.apache.kafka.connect.storage.StringConverter
        exactly.once.source.support=enabled
        consumer.isolation.level=read_committed
        plugin.discovery=service_load
        """
                    .formatted(address(), port, group)
                + SecuredMode.clientProperties("", "producer.", "consumer.", "admin."));
    return closeLater(
        connect.java("org.apache.kafka.connect.cli.ConnectDistributed", config.toString()));
  }

  private void addConnector(String kind, String topicKey, Path file) {
    var request =
        HttpRequest.newBuilder(
                URI.create(
                    "http://127.0.0.1:%d/connectors/%s-%s/config".formatted(port, topic, kind)))
            .header("Content-Type", "application/json")
            .PUT(
                HttpRequest.BodyPublishers.ofString(
                    "{\"connector.class\": \"FileStream%s\", \"%s\": \"%s\", \"file\": \"%s\"}"
                        .formatted(kind, topicKey, topic, file)))
            .build();
    HttpClient client = HttpClient.newHttpClient();
    eventually()
        .pollInterval(Duration.ofMillis(200))
        .ignoreException(ConnectException.class)
        .until(
            () -> client.send(request, HttpResponse.BodyHandlers.ofString()),
            response -> response.statusCode() == 201);
  }

  @Test
  void aDistributedWorkerCopiesAFileThroughATopicAndResumesAfterARestart() throws IOException {
    ApacheKafkaJars connect =
        ApacheKafkaJars.fetch("-Pconnect", "-Dconnectors=file", "-Dkafka=4.3.1");
    Path in = Files.writeString(dir.resolve("in.txt"), "one\ntwo\n");
    Path out = Files.createFile(dir.resolve("out.txt"));
    newTopic(1);
    ChildProcess worker = startWorker(connect);
    addConnector("Source", "topic", in);
    addConnector("Sink", "topics", out);
    eventually().untilAsserted(() -> assertThat(out).hasContent("one\ntwo"));
    worker.process().destroy();
    worker.exitCode();

    Files.writeString(in, "three\n", StandardOpenOption.APPEND);
    startWorker(connect);

    eventually().untilAsserted(() -> assertThat(out).hasContent("one\ntwo\nthree"));
  }
}
