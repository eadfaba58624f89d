package dev.odradek.server.access;

import static dev.odradek.metadata.access.Operation.WRITE;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.platform.UserText.quote;
import static dev.odradek.server.settings.SecurityConfigKeys.ALLOW_EVERYONE_IF_NO_ACL_FOUND;
import static dev.odradek.server.settings.SecurityConfigKeys.AUTHORIZER_CLASS_NAME;
import static dev.odradek.server.settings.SecurityConfigKeys.SUPER_USERS;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.odradek.metadata.access.Acl;
import dev.odradek.metadata.access.Acls;
import dev.odradek.metadata.access.Operation;
import dev.odradek.metadata.access.ResourceType;
import dev.odradek.metadata.settings.Config;
import dev.odradek.server.logging.Loggers;
import java.net.InetAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides by the ACLs in force. A ban beats a permission, and a super user beats both. */
public final class Authorizer {
  private static final Logger LOG = LoggerFactory.getLogger(Loggers.DENIALS);

  /** One request can name a million topics. */
  private static final int MAX_LINES_PER_REQUEST = 10;

  private final Supplier<Acls> acls;
  private final boolean isOn;
  private final boolean isOpenByDefault;
  private final Set<String> superUsers;

  public Authorizer(Config settings, Supplier<Acls> acls) {
    this.acls = acls;
    isOn = settings.find(AUTHORIZER_CLASS_NAME) != null;
    isOpenByDefault = settings.get(ALLOW_EVERYONE_IF_NO_ACL_FOUND);
    superUsers =
        Stream.of(requireNonNullElse(settings.find(SUPER_USERS), "").split(";"))
            .map(String::strip)
            .collect(toSet());
  }

  public boolean isOn() {
    return isOn;
  }

  /** The occasion is what a denial's log line says that it came in. */
  public Rights rightsOf(String user, InetAddress address, String occasion) {
    if (!isOn) {
      return Rights.ALL;
    }
    String principal = "User:" + user;
    return superUsers.contains(principal) ? Rights.ALL : new Granted(principal, address, occasion);
  }

  private final class Granted implements Rights {
    private final String principal;
    private final InetAddress address;
    private final String occasion;
    private final AtomicInteger denials = new AtomicInteger();

    Granted(String principal, InetAddress address, String occasion) {
      this.principal = principal;
      this.address = address;
      this.occasion = occasion;
    }

    private boolean applies(Acl acl, Operation operation) {
      return acl.concerns(principal, operation) && Hosts.include(acl.host(), address);
    }

    @Override
    public boolean include(Operation operation, ResourceType type, String name) {
      List<Acl> all = acls.get().on(type, name);
      boolean isAllowed = all.isEmpty() && isOpenByDefault;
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
    public boolean allow(Operation operation, ResourceType type, String name) {
      boolean isAllowed = include(operation, type, name);
      if (!isAllowed && denials.incrementAndGet() <= MAX_LINES_PER_REQUEST) {
        LOG.info(
            "Denied {} on {} {} to {} at {}, in {}",
            operation.title(),
            type.title(),
            quote(name),
            quote(principal),
            address.getHostAddress(),
            occasion);
      }
      return isAllowed;
    }

    /**
     * No topic has a name with a NUL, so one stands for all that a pattern covers and no other
     * names.
     */
    @Override
    public boolean includeWritingSomeTopic() {
      return include(WRITE, TOPIC, "\0")
          || acls.get().all().keySet().stream()
              .filter(pattern -> pattern.type() == TOPIC)
              .anyMatch(
                  pattern ->
                      include(WRITE, TOPIC, pattern.name() + (pattern.isPrefix() ? "\0" : "")));
    }
  }
}
