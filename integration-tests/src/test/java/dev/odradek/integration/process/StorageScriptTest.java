package dev.odradek.integration.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class StorageScriptTest extends ProcessTestBase {
  @Test
  void aFormattedLogDirGivesItsClusterIdAndItsUsersToTheBroker() throws IOException {
    Files.writeString(
        dir.resolve("server.properties"),
        """
        listeners=SASL_PLAINTEXT://localhost:0
        sasl.enabled.mechanisms=PLAIN
        log.dirs=one,two
        """);
    String id = ChildProcess.run(command("kafka-storage.sh random-uuid")).strip();
    String format = "kafka-storage.sh format --standalone -c server.properties -t ";
    ChildProcess.run(
        command(format + id + " --add-scram", "SCRAM-SHA-512=[name=a.b,password=\"c,d\"]"));
    assertThat(dir.resolve("two/meta.properties"))
        .content()
        .contains("cluster.id=" + id)
        .doesNotContain("c,d");

    serve(command("kafka-server-start.sh server.properties"));

    assertThat(Uuid.parse(id)).hasToString(id);
    assertThat(connect().logIn("a.b", "c,d").metadata().clusterId()).isEqualTo(id);
    ChildProcess again = start(command(format + "other"));
    assertThat(again.exitCode()).isOne();
    assertThat(again.output()).contains("already formatted", "--ignore-formatted");
    ChildProcess.run(command(format + "other --ignore-formatted"));
    assertThat(ChildProcess.run(command("kafka-storage.sh info -c server.properties")))
        .contains(id)
        .doesNotContain("other");
  }
}
