package dev.odradek.metadata.layout;

import static dev.odradek.platform.Sanitizer.quote;

import dev.odradek.metadata.security.Acl;
import dev.odradek.metadata.security.AclOperation;
import dev.odradek.metadata.security.ResourcePattern;
import dev.odradek.metadata.security.ResourceType;
import dev.odradek.metadata.store.JsonValue;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.ZNode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The paths and JSON of ACLs. Each resource pattern has one znode, below a parent for its resource
 * type.
 */
public final class AclZNodes {
  private static final Logger LOG = LoggerFactory.getLogger(AclZNodes.class);
  static final String LITERAL = "/kafka-acl";
  static final String EXTENDED = "/kafka-acl-extended";

  private AclZNodes() {}

  private static String parentPath(ResourceType type, boolean isPrefix) {
    return (isPrefix ? EXTENDED + "/prefixed/" : LITERAL + "/") + type.kafkaName();
  }

  public static String path(ResourcePattern pattern) {
    return parentPath(pattern.type(), pattern.isPrefix())
        + "/"
        + ZNodeName.encodeResource(pattern.name());
  }

  static @Nullable ResourcePattern patternAt(String path) {
    int slash = path.lastIndexOf('/');
    boolean isPrefix = path.startsWith(EXTENDED);
    for (ResourceType type : ResourceType.values()) {
      if (path.substring(0, slash).equals(parentPath(type, isPrefix))) {
        return new ResourcePattern(type, ZNodeName.decode(path.substring(slash + 1)), isPrefix);
      }
    }
    return null;
  }

  static List<String> list(MetadataStore store) {
    List<String> paths = new ArrayList<>();
    for (ResourceType type : ResourceType.values()) {
      for (String parent : List.of(parentPath(type, false), parentPath(type, true))) {
        store.children(parent).forEach(name -> paths.add(parent + "/" + name));
      }
    }
    return paths;
  }

  /** Parses a znode's ACLs. A malformed znode may have held a Deny, so it denies everything. */
  public static Set<Acl> parse(String path, @Nullable ZNode znode) {
    Set<Acl> acls = new LinkedHashSet<>();
    try {
      if (znode != null) {
        JsonValue.parse(znode.data()).get("acls").elements().forEach(each -> acls.add(parse(each)));
      }
    } catch (IllegalArgumentException e) {
      LOG.error(
          "The ACLs in {} are malformed, so everything is denied there. Remove them with kafka-acls.sh, and add them again.",
          quote(path));
      acls.add(new Acl(Acl.ANY_USER, Acl.ANY_HOST, AclOperation.ALL, false));
    }
    return acls;
  }

  private static Acl parse(JsonValue acl) {
    String operation = acl.get("operation").text();
    return new Acl(
        acl.get("principal").text(),
        acl.get("host").text(),
        Stream.of(AclOperation.values())
            .filter(each -> each.kafkaName().equalsIgnoreCase(operation))
            .findAny()
            .orElseThrow(IllegalArgumentException::new),
        acl.get("permissionType").text().equalsIgnoreCase("Allow"));
  }

  public static String serialize(Set<Acl> acls) {
    return JsonValue.serialize(
        Map.of("version", 1, "acls", acls.stream().map(AclZNodes::fieldsOf).toList()));
  }

  private static Map<String, String> fieldsOf(Acl acl) {
    return Map.of(
        "principal",
        acl.principal(),
        "host",
        acl.host(),
        "operation",
        acl.operation().kafkaName(),
        "permissionType",
        acl.allows() ? "Allow" : "Deny");
  }
}
