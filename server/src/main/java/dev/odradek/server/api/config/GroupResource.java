package dev.odradek.server.api.config;

import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;

import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.cluster.SettingsOwner;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A group's settings. Kafka has them only for the kinds of group that are not served here. */
record GroupResource() implements Resource {
  private static Refusal refusal() {
    return new Refusal(INVALID_REQUEST, "Groups have no settings of their own here.");
  }

  @Override
  public SettingsOwner owner() throws Refusal {
    throw refusal();
  }

  @Override
  public Stream<Shown> show() {
    return Stream.empty();
  }

  @Override
  public Map<String, String> revise(Map<String, String> stored, List<Edit> edits) throws Refusal {
    throw refusal();
  }

  @Override
  public List<String> idleAmong(List<Edit> edits) {
    return List.of();
  }
}
