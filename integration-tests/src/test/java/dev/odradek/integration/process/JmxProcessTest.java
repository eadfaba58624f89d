package dev.odradek.integration.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.Beans;
import dev.odradek.integration.HttpApiClient;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.MBeanAttributeInfo;
import javax.management.ObjectName;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** JMX in a process that the scripts have started. */
class JmxProcessTest extends ProcessTestBase {
  private int jmxPort;

  private ProcessBuilder withJmx(ProcessBuilder command) throws IOException {
    try (var free = new ServerSocket(0)) {
      jmxPort = free.getLocalPort();
    }
    command.environment().put("JMX_PORT", String.valueOf(jmxPort));
    command
        .environment()
        .put(
            "KAFKA_JMX_OPTS",
            "-Dcom.sun.management.jmxremote.host=127.0.0.1 -Djava.rmi.server.hostname=127.0.0.1 -Dcom.sun.management.jmxremote.authenticate=false -Dcom.sun.management.jmxremote.ssl=false");
    return command;
  }

  @SuppressWarnings("BanJNDI") // The registry is that of the process which the test has started.
  private Beans connectToJmx() throws IOException {
    var url = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + jmxPort + "/jmxrmi");
    return new Beans(closeLater(JMXConnectorFactory.connect(url)).getMBeanServerConnection());
  }

  @Test
  @Tag("slow")
  void aRemoteClientReadsEveryAttributeOfThreeBrokers() throws Exception {
    ChildProcess process = serve(withJmx(command("odradek --port 0 --brokers 3")));
    WireTopic.create(connect(1), topic, 1).append("a", "b");
    Beans beans = connectToJmx();

    beans.await(
        "kafka.server:type=BrokerTopicMetrics,name=MessagesInPerSec,topic=" + topic, "Count", 2L);
    beans.await(
        "broker3.log:type=Log,name=LogEndOffset,topic=" + topic + ",partition=0", "Value", 2L);
    assertThat(beans.get("kafka.server:type=app-info,id=1", "Version"))
        .asString()
        .startsWith("4.4.0");
    assertThat(beans.names("kafka.*:*")).hasSizeGreaterThan(200);
    for (ObjectName name : beans.server().queryNames(new ObjectName("kafka.*:*"), null)) {
      String[] attributes =
          Stream.of(beans.server().getMBeanInfo(name).getAttributes())
              .map(MBeanAttributeInfo::getName)
              .toArray(String[]::new);
      assertThat(beans.server().getAttributes(name, attributes).asList())
          .as(name.toString())
          .hasSize(attributes.length)
          .allSatisfy(
              attribute ->
                  assertThat(attribute.getValue().getClass().getName()).startsWith("java."));
    }
    assertThat(process.output()).doesNotContain("JMX bean");
  }

  @Test
  void withJmxAnEventIsStillOneLineOfTheLog() throws Exception {
    ChildProcess process = serve(withJmx(command("odradek --port 0 --set no.such.config=1")));

    assertThat(process.output()).containsOnlyOnce("no.such.config");
  }

  @Test
  @Tag("slow")
  void theReplicasThatHaveBeansAreLimitedByTheHeap() throws Exception {
    ProcessBuilder command = withJmx(command("odradek --port 0"));
    command.environment().put("KAFKA_HEAP_OPTS", "-Xmx64m");
    ChildProcess process = serve(command);
    newTopic(600);
    Beans beans = connectToJmx();

    eventually()
        .until(
            () ->
                beans.names("kafka.log:type=Log,name=Size,*").size() > 450
                    && process.output().contains("have JMX beans"));

    assertThat(beans.names("kafka.log:type=Log,name=Size,*")).hasSizeLessThanOrEqualTo(512);
    assertThat(beans.value("kafka.server:type=ReplicaManager,name=PartitionCount")).isEqualTo(600);
  }

  @Test
  void metricsLoadNothingOfShareGroupsThatAreNotUsed() throws Exception {
    Path loaded = dir.resolve("classes.txt");
    ProcessBuilder command = withJmx(command("odradek --port 0 --set http.listener=localhost:0"));
    command
        .environment()
        .put("KAFKA_OPTS", "-XX:TieredStopAtLevel=1 -Xlog:class+load:file=" + loaded);
    ChildProcess process = serve(command);
    newMember().commit(newTopic(1), 0);
    String url =
        eventually()
            .until(
                () ->
                    Pattern.compile("http://\\S+/").matcher(process.output()).results().findFirst(),
                Optional::isPresent)
            .orElseThrow()
            .group();

    assertThat(new HttpApiClient(URI.create(url)).page("/metrics"))
        .contains("odradek_groups{", "odradek_group_lag{");
    connectToJmx()
        .await("kafka.server:type=group-coordinator-metrics,protocol=share", "group-count", 0L);

    assertThat(Files.readAllLines(loaded))
        .anyMatch(line -> line.contains("GroupCollector"))
        .filteredOn(
            line ->
                line.matches(
                    ".*\\.(ShareBeans|ShareCounters|ShareCoordinator|SharePartitions?|ShareSessions|ShareStartReader) .*"))
        .isEmpty();
  }

  @Test
  void withoutJmxNoneOfItsClassesIsLoaded() throws Exception {
    Path loaded = dir.resolve("classes.txt");
    ProcessBuilder command = command("odradek --port 0");
    command
        .environment()
        .put("KAFKA_OPTS", "-XX:TieredStopAtLevel=1 -Xlog:class+load:file=" + loaded);
    ChildProcess process = serve(command);

    assertThat(newTopic(1).append("a").values()).containsExactly("a");
    process.process().destroy();
    process.exitCode();

    assertThat(Files.readAllLines(loaded))
        .anyMatch(line -> line.contains("dev.odradek.server.api.produce.PartitionWrite"))
        .filteredOn(
            line ->
                Stream.of(
                        "dev.odradek.server.jmx.", "com.codahale.", "javax.management.MBeanServer")
                    .anyMatch(line::contains))
        .isEmpty();
  }
}
