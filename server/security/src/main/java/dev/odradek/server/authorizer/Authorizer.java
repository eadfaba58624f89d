package dev.odradek.server.authorizer;

import static dev.odradek.metadata.security.AclOperation.WRITE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.server.config.SecurityConfigKeys.ALLOW_EVERYONE_IF_NO_ACL_FOUND;
import static dev.odradek.server.config.SecurityConfigKeys.AUTHORIZER_CLASS_NAME;
import static dev.odradek.server.config.SecurityConfigKeys.SUPER_USERS;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.odradek.metadata.config.Config;
import dev.odradek.metadata.security.Acl;
import dev.odradek.metadata.security.AclOperation;
import dev.odradek.metadata.security.Acls;
import dev.odradek.metadata.security.ResourceType;
import dev.odradek.server.logging.Loggers;
import java.net.InetAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Authorizes requests by the cluster's current ACLs, with the rules of Kafka's {@code
 * StandardAuthorizer}. A super user may do anything. For other principals, a matching DENY wins
 * over any ALLOW, and no match is a denial, unless the resource has no ACL at all and {@code
 * allow.everyone.if.no.acl.found} is set.
 */
public final class Authorizer {
  private static final Logger LOG = LoggerFactory.getLogger(Loggers.AUTHORIZER);

  /** Bounds the denials that are logged, because one request can name a million topics. */
  private static final int MAX_LINES_PER_REQUEST = 10;

  private final Supplier<Acls> acls;
  private final boolean isEnabled;
  private final boolean allowsEveryoneIfNoAcl;
  private final Set<String> superUsers;

  public Authorizer(Config config, Supplier<Acls> acls) {
    this.acls = acls;
    isEnabled = config.find(AUTHORIZER_CLASS_NAME) != null;
    allowsEveryoneIfNoAcl = config.get(ALLOW_EVERYONE_IF_NO_ACL_FOUND);
    superUsers =
        Stream.of(requireNonNullElse(config.find(SUPER_USERS), "").split(";"))
            .map(String::strip)
            .collect(toSet());
  }

  public boolean isEnabled() {
    return isEnabled;
  }

  /**
   * Returns a principal's permissions for one request.
   *
   * @param principalName the name without {@code User:}
   * @param requestName names the request in the log line of a denial
   */
  public Permissions permissionsOf(String principalName, InetAddress address, String requestName) {
    if (!isEnabled) {
      return Permissions.ALL;
    }
    String principal = "User:" + principalName;
    return superUsers.contains(principal)
        ? Permissions.ALL
        : new AclPermissions(principal, address, requestName);
  }

  private final class AclPermissions implements Permissions {
    private final String principal;
    private final InetAddress address;
    private final String requestName;
    private final AtomicInteger denials = new AtomicInteger();

    AclPermissions(String principal, InetAddress address, String requestName) {
      this.principal = principal;
      this.address = address;
      this.requestName = requestName;
    }

    private boolean applies(Acl acl, AclOperation operation) {
      return acl.matches(principal, operation) && AclHosts.matches(acl.host(), address);
    }

    @Override
    public boolean permits(AclOperation operation, ResourceType type, String name) {
      List<Acl> all = acls.get().matching(type, name);
      boolean isAllowed = all.isEmpty() && allowsEveryoneIfNoAcl;
      for (Acl acl : all) {
        if (applies(acl, operation)) {
          if (!acl.allows()) {
            return false;
          }
          isAllowed = true;
        }
      }
      return isAllowed;
    }

    @Override
    public boolean authorize(AclOperation operation, ResourceType type, String name) {
      boolean isAllowed = permits(operation, type, name);
      if (!isAllowed && denials.incrementAndGet() <= MAX_LINES_PER_REQUEST) {
        LOG.info(
            "Denied {} on {} {} to {} at {}, in {}",
            operation.kafkaName(),
            type.kafkaName(),
            quote(name),
            quote(principal),
            address.getHostAddress(),
            requestName);
      }
      return isAllowed;
    }

    /**
     * No real topic name contains a NUL. So a prefix followed by one stands for the topics that
     * match the prefix and no longer pattern, and a NUL alone for those that only a wildcard
     * matches.
     */
    @Override
    public boolean permitsWritingAnyTopic() {
      return permits(WRITE, TOPIC, "\0")
          || acls.get().all().keySet().stream()
              .filter(pattern -> pattern.type() == TOPIC)
              .anyMatch(
                  pattern ->
                      permits(WRITE, TOPIC, pattern.name() + (pattern.isPrefix() ? "\0" : "")));
    }
  }
}
