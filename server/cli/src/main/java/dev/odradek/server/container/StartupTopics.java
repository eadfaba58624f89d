package dev.odradek.server.container;

import static dev.odradek.platform.Sanitizer.quote;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.config.TopicConfigKeys;
import dev.odradek.server.seed.DeclaredTopic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The topics that {@code KAFKA_CREATE_TOPICS}, or Debezium's {@code CREATE_TOPICS}, asks for at the
 * start. A topic that exists is left as it is. One that cannot be created gets a warning, because
 * the other images start too, and most of them ignore the variable.
 */
public record StartupTopics(String variable, List<TopicSpec> specs, List<String> warnings) {
  private static final Logger LOG = LoggerFactory.getLogger(StartupTopics.class);
  private static final String VARIABLE = "KAFKA_CREATE_TOPICS";
  private static final Pattern ENTRY =
      Pattern.compile("([^:]+?)\\s*:\\s*(\\d{1,9})\\s*:\\s*(\\d{1,4})(?:\\s*:\\s*([a-zA-Z, ]*))?");

  public static StartupTopics fromEnvironment(Map<String, String> variables) {
    return read(variables.containsKey(VARIABLE) ? VARIABLE : "CREATE_TOPICS", variables);
  }

  /** Leaves out Debezium's variable, which outside a container may be another program's. */
  public static StartupTopics ofKafkaVariable(Map<String, String> variables) {
    return read(VARIABLE, variables);
  }

  private static StartupTopics read(String variable, Map<String, String> variables) {
    String separator = variables.getOrDefault(VARIABLE + "_SEPARATOR", "");
    List<TopicSpec> specs = new ArrayList<>();
    List<String> warnings = new ArrayList<>();
    for (String entry :
        variables
            .getOrDefault(variable, "")
            .split("\\R|" + Pattern.quote(separator.isEmpty() ? "," : separator), -1)) {
      Matcher matcher = ENTRY.matcher(entry.strip());
      if (matcher.matches()) {
        specs.add(toSpec(matcher));
      } else if (!entry.isBlank()) {
        warnings.add(
            "%s in %s is ignored. Write name:partitions:replicas, and perhaps :compact or :delete."
                .formatted(quote(entry.strip()), variable));
      }
    }
    return new StartupTopics(variable, specs, warnings);
  }

  private static TopicSpec toSpec(Matcher matcher) {
    String policy = requireNonNullElse(matcher.group(4), "");
    return new TopicSpec(
        matcher.group(1),
        Integer.parseInt(matcher.group(2)),
        Integer.parseInt(matcher.group(3)),
        Map.of(),
        policy.isBlank() ? Map.of() : Map.of(TopicConfigKeys.CLEANUP_POLICY.name(), policy));
  }

  /** Logs the warnings, and returns the topics for the start to create. */
  public List<DeclaredTopic> declare() {
    warnings.forEach(LOG::warn);
    return specs.stream().map(spec -> new DeclaredTopic(spec, variable)).toList();
  }
}
