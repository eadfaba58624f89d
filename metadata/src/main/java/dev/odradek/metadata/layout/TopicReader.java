package dev.odradek.metadata.layout;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.ReadBatcher;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the nodes of many topics in few calls, and never tears a write that changed several. */
record TopicReader(MetadataStore store, ClusterSnapshot last) {
  private static final int PARTITIONS_PER_READ = 500;

  List<TopicTree> read(Collection<String> names) {
    List<TopicTree> trees = new ArrayList<>();
    List<String> left = List.copyOf(names);
    while (!left.isEmpty()) {
      left = attempt(left, trees);
    }
    return trees;
  }

  /**
   * Only a topic's own node tells which others it has. Returns those whose node changed meanwhile.
   */
  private List<String> attempt(List<String> names, List<TopicTree> trees) {
    Map<String, Node> heads =
        ReadBatcher.readEach(store, names.stream().map(NodePaths::topic).toList());
    List<List<List<String>>> plans =
        names.stream().map(name -> groupsOf(name, heads.get(NodePaths.topic(name)))).toList();
    Iterator<Map<String, Node>> results =
        ReadBatcher.readGroups(store, plans.stream().flatMap(List::stream).toList()).iterator();
    List<String> torn = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      Map<String, Node> nodes = new HashMap<>();
      boolean isWhole = true;
      for (List<String> group : plans.get(i)) {
        Map<String, Node> found = results.next();
        isWhole &=
            Objects.equals(found.get(NodePaths.topic(name)), heads.get(NodePaths.topic(name)));
        group.forEach(path -> nodes.compute(path, (key, earlier) -> found.get(path)));
      }
      if (isWhole) {
        trees.add(new TopicTree(name, nodes, last.topic(name), last.idOf(name)));
      } else {
        torn.add(name);
      }
    }
    return torn;
  }

  private List<List<String>> groupsOf(String name, @Nullable Node head) {
    List<String> shared =
        List.of(
            NodePaths.topic(name),
            NodePaths.topicSettings(name),
            NodePaths.deletion(name),
            NodePaths.partitions(name),
            NodePaths.topicId(requireNonNullElse(TopicTree.idIn(head), last.idOf(name))));
    List<List<String>> groups = new ArrayList<>(List.of(new ArrayList<>(shared)));
    for (int index = 0, count = TopicTree.partitionCount(head); index < count; index++) {
      if (index > 0 && index % PARTITIONS_PER_READ == 0) {
        groups.add(new ArrayList<>(shared));
      }
      List<String> group = groups.get(groups.size() - 1);
      group.add(NodePaths.leadership(name, index));
      Placement known = last.partition(name, index);
      if (known == null || !known.leadership().isStarted()) {
        group.add(NodePaths.partition(name, index));
      }
    }
    return groups;
  }
}
