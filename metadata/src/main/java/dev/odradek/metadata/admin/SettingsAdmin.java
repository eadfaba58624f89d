package dev.odradek.metadata.admin;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.SettingsOwner;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.layout.SettingsNodes;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.metadata.store.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Changes the stored settings of a topic, a group, a broker or its loggers. */
public record SettingsAdmin(Cluster cluster) {
  /** Gives the settings that are to replace the stored ones. It may be asked again. */
  public interface Revision {
    Map<String, String> of(Map<String, String> stored) throws Refusal;
  }

  /** Completes once the change is in force on this broker, or with the reason why there is none. */
  public CompletableFuture<Optional<Refusal>> revise(
      SettingsOwner owner, Revision revision, boolean validateOnly) {
    return cluster.change(
        (store, snapshot) -> {
          try {
            while (!attempt(store, snapshot, owner, revision, validateOnly)) {}
            return Optional.empty();
          } catch (Refusal refusal) {
            return Optional.of(refusal);
          } catch (StoreException e) {
            return Optional.of(Refusal.of(e));
          }
        });
  }

  private static boolean attempt(
      MetadataStore store,
      ClusterSnapshot snapshot,
      SettingsOwner owner,
      Revision revision,
      boolean validateOnly)
      throws Refusal {
    List<Write> writes = new ArrayList<>();
    if (owner.kind() == SettingsOwner.Kind.TOPIC) {
      Topic topic = snapshot.topic(owner.name());
      if (topic == null || store.read(NodePaths.topicId(topic.id())) == null) {
        throw Refusal.noSuchTopic(owner.name());
      }
      writes.add(new Write.Check(NodePaths.topicId(topic.id()), Write.ANY_VERSION));
    }
    Node node = store.read(NodePaths.settings(owner));
    Map<String, String> all = SettingsNodes.parseLeniently(node);
    Map<String, String> stored =
        owner.kind() == SettingsOwner.Kind.TOPIC ? TopicSettings.usableAmong(all) : all;
    Map<String, String> revised = revision.of(stored);
    boolean isOfGroup = owner.kind() == SettingsOwner.Kind.GROUP;
    if (isOfGroup && revised.isEmpty()) {
      return validateOnly
          || node == null
          || store.write(List.of(new Write.Delete(NodePaths.settings(owner), node.version())));
    }
    if (isOfGroup && store.read(NodePaths.GROUP_SETTINGS) == null) {
      writes.add(new Write.Create(NodePaths.GROUP_SETTINGS, ""));
    }
    writes.add(Write.replacing(NodePaths.settings(owner), node, SettingsNodes.print(revised)));
    return validateOnly || store.write(writes);
  }
}
