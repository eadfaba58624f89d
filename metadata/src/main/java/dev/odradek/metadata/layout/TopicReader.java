package dev.odradek.metadata.layout;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ReadBatcher;
import dev.odradek.metadata.store.ZNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads the znodes of many topics in few requests. It never returns half of a write that changed a
 * topic's assignment together with its partitions' states.
 */
record TopicReader(MetadataStore store, ClusterSnapshot last) {
  private static final int PARTITIONS_PER_READ = 500;

  List<TopicZNodeParser> read(Collection<String> names) {
    List<TopicZNodeParser> parsers = new ArrayList<>();
    List<String> remaining = List.copyOf(names);
    while (!remaining.isEmpty()) {
      remaining = attempt(remaining, parsers);
    }
    return parsers;
  }

  /**
   * Reads each topic's own znode to learn its partitions, and then the rest. Returns the topics
   * whose own znode changed in between, which have to be read again.
   */
  private List<String> attempt(List<String> names, List<TopicZNodeParser> parsers) {
    Map<String, ZNode> topicZNodes =
        ReadBatcher.readEach(store, names.stream().map(ZNodePaths::topic).toList());
    List<List<List<String>>> plans =
        names.stream()
            .map(name -> groupsOf(name, topicZNodes.get(ZNodePaths.topic(name))))
            .toList();
    Iterator<Map<String, ZNode>> results =
        ReadBatcher.readGroups(store, plans.stream().flatMap(List::stream).toList()).iterator();
    List<String> inconsistent = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      Map<String, ZNode> znodes = new HashMap<>();
      boolean isConsistent = true;
      for (List<String> group : plans.get(i)) {
        Map<String, ZNode> found = results.next();
        isConsistent &=
            Objects.equals(
                found.get(ZNodePaths.topic(name)), topicZNodes.get(ZNodePaths.topic(name)));
        group.forEach(path -> znodes.compute(path, (key, earlier) -> found.get(path)));
      }
      if (isConsistent) {
        parsers.add(new TopicZNodeParser(name, znodes, last.topic(name), last.topicId(name)));
      } else {
        inconsistent.add(name);
      }
    }
    return inconsistent;
  }

  private List<List<String>> groupsOf(String name, @Nullable ZNode topicZNode) {
    List<String> shared =
        List.of(
            ZNodePaths.topic(name),
            ZNodePaths.topicConfig(name),
            ZNodePaths.deletion(name),
            ZNodePaths.partitions(name),
            ZNodePaths.topicId(
                requireNonNullElse(TopicZNodeParser.idIn(topicZNode), last.topicId(name))));
    List<List<String>> groups = new ArrayList<>(List.of(new ArrayList<>(shared)));
    for (int index = 0, count = TopicZNodeParser.partitionCount(topicZNode);
        index < count;
        index++) {
      if (index > 0 && index % PARTITIONS_PER_READ == 0) {
        groups.add(new ArrayList<>(shared));
      }
      List<String> group = groups.get(groups.size() - 1);
      group.add(ZNodePaths.partitionState(name, index));
      PartitionRegistration known = last.partition(name, index);
      if (known == null || !known.leaderAndIsr().isInitialized()) {
        group.add(ZNodePaths.partition(name, index));
      }
    }
    return groups;
  }
}
