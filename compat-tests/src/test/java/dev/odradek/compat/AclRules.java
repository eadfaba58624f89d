package dev.odradek.compat;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.protocol.message.CreateAclsRequest;
import dev.odradek.protocol.message.CreateAclsResponse;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourceType;

/**
 * Creates ACLs from rules such as {@code Read Topic orders}, {@code Read Group team-...} (a prefix)
 * or {@code not Write Topic * from 10.0.0.1} (a denial).
 */
public final class AclRules {
  private static final Pattern RULE =
      Pattern.compile("(not )?(\\w+) (\\w+) (\\S+?)(\\.\\.\\.)?(?: from (\\S+))?");

  private AclRules() {}

  public static void add(WireClient wire, String user, String... rules) {
    var request =
        new CreateAclsRequest()
            .creations(Stream.of(rules).map(rule -> creation(user, rule)).toList());
    assertThat(wire.send(request).receive(CreateAclsResponse.class).results())
        .hasSize(rules.length)
        .allMatch(result -> result.errorCode() == NONE);
  }

  private static String constant(String title) {
    return title.replaceAll("\\B[A-Z]", "_$0").toUpperCase(Locale.ROOT);
  }

  public static CreateAclsRequest.AclCreation creation(String user, String rule) {
    Matcher words = RULE.matcher(rule);
    assertThat(words.matches()).as(rule).isTrue();
    return new CreateAclsRequest.AclCreation()
        .principal("User:" + user)
        .permissionType(
            (words.group(1) == null ? AclPermissionType.ALLOW : AclPermissionType.DENY).code())
        .operation(AclOperation.valueOf(constant(words.group(2))).code())
        .resourceType(ResourceType.valueOf(constant(words.group(3))).code())
        .resourceName(words.group(4))
        .resourcePatternType(
            (words.group(5) == null ? PatternType.LITERAL : PatternType.PREFIXED).code())
        .host(requireNonNullElse(words.group(6), "*"));
  }
}
