package dev.odradek.server.lab.rule;

import static dev.odradek.platform.Sanitizer.quote;

import dev.odradek.metadata.cluster.TopicName;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.server.request.KafkaRelease;
import org.jspecify.annotations.Nullable;

/**
 * Selects the requests that a rule applies to. A null field matches anything. The constructor
 * rejects a combination that no request could match.
 */
public record RequestSelector(
    @Nullable ApiKey api,
    @Nullable Integer broker,
    @Nullable String topic,
    @Nullable Integer partition,
    @Nullable String group,
    @Nullable String clientId) {
  public static final RequestSelector ALL = new RequestSelector(null, null, null, null, null, null);

  public RequestSelector {
    if (api != null) {
      // The requests of share consumers name their partitions' topics only by id.
      requireNamed(api, "topic", topic == null || api.namesTopics() || api.namesPartitions());
      requireNamed(api, "partition", partition == null || api.namesPartitions());
      requireNamed(
          api, "group", group == null || api.namesGroups() || api == ApiKey.FIND_COORDINATOR);
    }
    if (topic != null && !TopicName.isLegal(topic)) {
      throw new IllegalArgumentException("No topic can have the name " + quote(topic) + ".");
    }
    if (partition != null && partition < 0) {
      throw new IllegalArgumentException(
          "There is no partition " + partition + ". They count from 0.");
    }
  }

  private static void requireNamed(ApiKey api, String kind, boolean isNamed) {
    if (!isNamed) {
      throw new IllegalArgumentException(
          "A %s request names no %s, so the rule would never apply. Choose by client id instead."
              .formatted(api.title(), kind));
    }
  }

  public static RequestSelector of(String api) {
    return new RequestSelector(
        NameLookup.find(
            "API", api, KafkaRelease.NEWEST.highestVersions().keySet().stream(), ApiKey::title),
        null,
        null,
        null,
        null,
        null);
  }

  public RequestSelector withBroker(int id) {
    return new RequestSelector(api, id, topic, partition, group, clientId);
  }

  public RequestSelector withTopic(String name, @Nullable Integer index) {
    return new RequestSelector(api, broker, name, index, group, clientId);
  }

  public RequestSelector withGroup(String id) {
    return new RequestSelector(api, broker, topic, partition, id, clientId);
  }

  public RequestSelector withClientId(String id) {
    return new RequestSelector(api, broker, topic, partition, group, id);
  }

  /** Matches what is known without reading the request's body. */
  boolean mayMatch(ApiKey key, int brokerId, String senderClientId) {
    return allows(api, key) && allows(broker, brokerId) && allows(clientId, senderClientId);
  }

  boolean matches(MessageTargets targets) {
    return (group == null || targets.groups.contains(group))
        && (topic == null
            || targets.partitions.stream()
                .anyMatch(each -> covers(each.topic(), each.partition())));
  }

  boolean covers(String name, int index) {
    return allows(topic, name) && allows(partition, index);
  }

  private static <T> boolean allows(@Nullable T wanted, T actual) {
    return wanted == null || wanted.equals(actual);
  }

  @Override
  public String toString() {
    return (api == null ? "any request" : api.title())
        + (clientId == null ? "" : " from " + quote(clientId))
        + (broker == null ? "" : " at broker " + broker)
        + (group == null ? "" : " of group " + quote(group))
        + (topic == null
            ? ""
            : " for " + quote(partition == null ? topic : topic + "-" + partition));
  }
}
