package dev.odradek.server.container;

import static dev.odradek.platform.Sanitizer.quote;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.TopicAdmin;
import dev.odradek.metadata.admin.TopicResult;
import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.config.TopicConfigKeys;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The topics that {@code KAFKA_CREATE_TOPICS} asks for at the start. A topic that exists is left as
 * it is.
 */
public record StartupTopics(List<TopicSpec> specs) {
  private static final Logger LOG = LoggerFactory.getLogger(StartupTopics.class);
  private static final String VARIABLE = "KAFKA_CREATE_TOPICS";
  private static final Pattern ENTRY =
      Pattern.compile("([^:]+?)\\s*:\\s*(\\d{1,9})\\s*:\\s*(\\d{1,4})(?:\\s*:\\s*([a-zA-Z, ]*))?");
  private static final long TIMEOUT_MS = 30_000;

  /**
   * Parses the variable.
   *
   * @throws StartupException if an entry is malformed
   */
  public static StartupTopics fromEnvironment(Map<String, String> variables) {
    String separator = variables.getOrDefault(VARIABLE + "_SEPARATOR", "");
    return new StartupTopics(
        Stream.of(
                variables
                    .getOrDefault(VARIABLE, "")
                    .split("\\R|" + Pattern.quote(separator.isEmpty() ? "," : separator)))
            .map(String::strip)
            .filter(entry -> !entry.isEmpty())
            .map(StartupTopics::parse)
            .toList());
  }

  private static TopicSpec parse(String entry) {
    Matcher matcher = ENTRY.matcher(entry);
    if (!matcher.matches()) {
      throw new StartupException(
          "Invalid value %s in %s: it must be name:partitions:replicas, and perhaps :compact or :delete."
              .formatted(quote(entry), VARIABLE));
    }
    String policy = requireNonNullElse(matcher.group(4), "");
    return new TopicSpec(
        matcher.group(1),
        Integer.parseInt(matcher.group(2)),
        Integer.parseInt(matcher.group(3)),
        Map.of(),
        policy.isBlank() ? Map.of() : Map.of(TopicConfigKeys.CLEANUP_POLICY.name(), policy));
  }

  /**
   * Creates the missing topics, and returns once they have leaders. In a cluster, it first waits
   * for as many brokers as their replication factors need.
   */
  public void create(TopicAdmin admin, boolean isSingleBroker) {
    Cluster cluster = admin.cluster();
    Predicate<ClusterSnapshot> hasEnoughBrokers =
        now ->
            specs.stream()
                .allMatch(
                    spec ->
                        now.topic(spec.name()) != null
                            || spec.replicationFactor() <= now.activeBrokers().size());
    if (!isSingleBroker && !hasEnoughBrokers.test(cluster.snapshot())) {
      LOG.info("Waiting for more brokers, as the topics in {} need them", VARIABLE);
      cluster.await(hasEnoughBrokers, TIMEOUT_MS).join();
    }
    List<TopicSpec> missing =
        specs.stream().filter(spec -> cluster.snapshot().topic(spec.name()) == null).toList();
    List<TopicResult> results =
        missing.isEmpty() ? List.of() : admin.create(missing, false, TIMEOUT_MS).join();
    for (int i = 0; i < results.size(); i++) {
      TopicResult result = results.get(i);
      String message =
          "Cannot make the topic %s of %s. %s"
              .formatted(quote(missing.get(i).name()), VARIABLE, result.message());
      // This is only a warning. Files for a single broker often ask for three replicas, and in a
      // cluster the last broker to start may still create the topic.
      if (result.error() == ErrorCode.INVALID_REPLICATION_FACTOR) {
        LOG.warn("{}", message);
      } else if (result.error() != ErrorCode.NONE
          && result.error() != ErrorCode.TOPIC_ALREADY_EXISTS) {
        throw new StartupException(message);
      }
    }
  }
}
