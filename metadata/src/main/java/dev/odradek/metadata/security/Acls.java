package dev.odradek.metadata.security;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A cluster's ACLs, indexed by resource pattern. */
public final class Acls {
  private final Map<ResourcePattern, Set<Acl>> byPattern;
  private final int[] prefixLengths;

  /** Indexes the ACLs. Every pattern in the map must have at least one. */
  public Acls(Map<ResourcePattern, Set<Acl>> byPattern) {
    this.byPattern = Collections.unmodifiableMap(byPattern);
    var lengths = new BitSet();
    for (ResourcePattern pattern : byPattern.keySet()) {
      if (pattern.isPrefix()) {
        lengths.set(pattern.name().length());
      }
    }
    prefixLengths = lengths.stream().toArray();
  }

  public Map<ResourcePattern, Set<Acl>> all() {
    return byPattern;
  }

  /** Returns the ACLs of every literal, wildcard and prefixed pattern that matches the resource. */
  public List<Acl> matching(ResourceType type, String name) {
    List<Acl> found = new ArrayList<>(forPattern(new ResourcePattern(type, name, false)));
    found.addAll(forPattern(new ResourcePattern(type, ResourcePattern.WILDCARD, false)));
    for (int length : prefixLengths) {
      if (length <= name.length()) {
        found.addAll(forPattern(new ResourcePattern(type, name.substring(0, length), true)));
      }
    }
    return found;
  }

  public Set<Acl> forPattern(ResourcePattern pattern) {
    return byPattern.getOrDefault(pattern, Set.of());
  }
}
