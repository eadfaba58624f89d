package dev.odradek.metadata.layout;

import static dev.odradek.platform.UserText.quote;

import dev.odradek.metadata.access.Acl;
import dev.odradek.metadata.access.Operation;
import dev.odradek.metadata.access.ResourcePattern;
import dev.odradek.metadata.access.ResourceType;
import dev.odradek.metadata.store.Json;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The nodes of ACLs: one for each pattern, in a folder for its type. */
public final class AclNodes {
  private static final Logger LOG = LoggerFactory.getLogger(AclNodes.class);
  static final String LITERAL = "/kafka-acl";
  static final String EXTENDED = "/kafka-acl-extended";

  private AclNodes() {}

  private static String folder(ResourceType type, boolean isPrefix) {
    return (isPrefix ? EXTENDED + "/prefixed/" : LITERAL + "/") + type.title();
  }

  public static String path(ResourcePattern pattern) {
    return folder(pattern.type(), pattern.isPrefix()) + "/" + NodeName.ofResource(pattern.name());
  }

  static @Nullable ResourcePattern patternAt(String path) {
    int slash = path.lastIndexOf('/');
    boolean isPrefix = path.startsWith(EXTENDED);
    for (ResourceType type : ResourceType.values()) {
      if (path.substring(0, slash).equals(folder(type, isPrefix))) {
        return new ResourcePattern(type, NodeName.text(path.substring(slash + 1)), isPrefix);
      }
    }
    return null;
  }

  static List<String> list(MetadataStore store) {
    List<String> paths = new ArrayList<>();
    for (ResourceType type : ResourceType.values()) {
      for (String folder : List.of(folder(type, false), folder(type, true))) {
        store.children(folder).forEach(name -> paths.add(folder + "/" + name));
      }
    }
    return paths;
  }

  /** A malformed node may have held a ban, so it bans everything. */
  public static Set<Acl> parse(String path, @Nullable Node node) {
    Set<Acl> acls = new LinkedHashSet<>();
    try {
      if (node != null) {
        Json.parse(node.data()).get("acls").elements().forEach(each -> acls.add(parse(each)));
      }
    } catch (IllegalArgumentException e) {
      LOG.error(
          "The ACLs in {} are malformed, so everything is denied there. Remove them with kafka-acls.sh, and add them again.",
          quote(path));
      acls.add(new Acl(Acl.ANY_USER, Acl.ANY_HOST, Operation.ALL, false));
    }
    return acls;
  }

  private static Acl parse(Json acl) {
    String operation = acl.get("operation").text();
    return new Acl(
        acl.get("principal").text(),
        acl.get("host").text(),
        Stream.of(Operation.values())
            .filter(each -> each.title().equalsIgnoreCase(operation))
            .findAny()
            .orElseThrow(IllegalArgumentException::new),
        acl.get("permissionType").text().equalsIgnoreCase("Allow"));
  }

  public static String print(Set<Acl> acls) {
    return Json.print(Map.of("version", 1, "acls", acls.stream().map(AclNodes::fieldsOf).toList()));
  }

  private static Map<String, String> fieldsOf(Acl acl) {
    return Map.of(
        "principal",
        acl.principal(),
        "host",
        acl.host(),
        "operation",
        acl.operation().title(),
        "permissionType",
        acl.allows() ? "Allow" : "Deny");
  }
}
