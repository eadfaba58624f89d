package dev.odradek.metadata.store;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Packs groups of paths into few atomic reads of bounded size. */
public final class ReadBatcher {
  private static final int OVERHEAD_BYTES = 64;

  private ReadBatcher() {}

  /** Returns, for each group, the result of an atomic read that included all of its paths. */
  public static List<Map<String, ZNode>> readGroups(
      MetadataStore store, List<List<String>> groups) {
    List<Map<String, ZNode>> results = new ArrayList<>();
    while (results.size() < groups.size()) {
      List<String> batch = new ArrayList<>();
      int until = results.size();
      for (int sizeBytes = 0;
          until < groups.size() && sizeBytes < WriteBatcher.MAX_BYTES / 2;
          until++) {
        batch.addAll(groups.get(until));
        sizeBytes +=
            groups.get(until).stream().mapToInt(path -> path.length() + OVERHEAD_BYTES).sum();
      }
      results.addAll(Collections.nCopies(until - results.size(), store.read(batch)));
    }
    return results;
  }

  /** Reads any number of znodes, though not atomically. Absent ones are left out. */
  public static Map<String, ZNode> readEach(MetadataStore store, List<String> paths) {
    List<Map<String, ZNode>> results = readGroups(store, paths.stream().map(List::of).toList());
    Map<String, ZNode> znodes = new LinkedHashMap<>();
    for (int i = 0; i < paths.size(); i++) {
      ZNode znode = results.get(i).get(paths.get(i));
      if (znode != null) {
        znodes.put(paths.get(i), znode);
      }
    }
    return znodes;
  }
}
